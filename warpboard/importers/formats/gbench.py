"""What Google Benchmark's three reporters share: names, repetitions, aggregates and counters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import cast

from ...document import Status
from ..names import split_name
from ..options import ImportOptions
from ..report import Measure, Row
from ..upload import Upload
from . import octree_log

SECONDS = {"ns": 1e9, "us": 1e6, "µs": 1e6, "ms": 1e3, "s": 1.0}
RATES = {"bytes_per_second": ("bytes_rate", "B/s"), "items_per_second": ("items_rate", "items/s")}
COMPLEXITY = ("_BigO", "_RMS")
_RESERVED = ("time", "cpu_time", "wall", "h2d", "d2h", "total")


@dataclass(slots=True)
class Record:
    """One line of a reporter."""

    name: str
    line: int | None = None
    iterations: float | None = None
    metrics: dict[str, Measure] = field(default_factory=dict)
    label: str | None = None
    status: Status = "ok"
    message: str | None = None
    #: The statistic; "" for a repetition, and None where the file does not say.
    aggregate: str | None = None

    def count(self, counter: str, value: float, unit: str = "") -> None:
        name, unit = RATES.get(counter) or (f"{counter}_counter" if counter in _RESERVED else counter, unit)
        self.metrics[name] = (unit, value)


def _find_aggregates(records: list[Record]) -> None:
    """Mark `k_mean`, `k_stddev` and their like, but not a benchmark that is called `reduce_mean`.

    A reporter writes a case's statistics together, the mean first, all with one count of iterations.
    """
    names = {record.name for record in records}
    base, iterations = None, None
    for record in records:
        if record.aggregate is not None:
            continue
        stem = record.name.removesuffix("_mean")
        if stem != record.name and f"{stem}_stddev" in names and (stem in names or f"{stem}_median" in names):
            base, iterations = stem, record.iterations
        elif not (base and record.name.startswith(f"{base}_") and record.iterations in (iterations, 0)):
            base = None
        if base:
            record.name, record.aggregate = base, record.name[len(base) + 1 :]


def _rows(records: list[Record], upload: Upload) -> Iterator[Row]:
    """Repetitions where there are any; else the median, else the mean."""
    cases = [record for record in records if not record.name.endswith(COMPLEXITY)]
    if len(cases) < len(records):
        upload.note("left out the BigO and RMS rows, which are fits, not measurements")
    _find_aggregates(cases)
    repeated = {record.name for record in cases if not record.aggregate and record.status == "ok"}
    medians = {record.name for record in cases if record.aggregate == "median"}
    for record in cases:
        if record.aggregate:
            if record.name in repeated:
                upload.note("left out the aggregate rows of cases whose repetitions are in the file")
                continue
            upload.note("cases with only aggregate rows are timed by their median, else their mean")
            if record.aggregate != ("median" if record.name in medians else "mean"):
                continue
        benchmark, variant, params, settings = split_name(record.name)
        row = Row(record.name, benchmark, variant, params, record.metrics, line=record.line)
        if record.status != "ok":
            row.status, row.message, row.metrics = record.status, record.message, {}
        elif not isfinite(cast(float, record.metrics.get("time", ("s", nan))[1])):
            row.status, row.message, row.metrics = "failed", "the time is not a number", {}
        if record.aggregate:
            settings["statistic"] = record.aggregate
        if settings:
            row.extra["protocol"] = settings
        if record.label:
            row.extra["info"] = {"label": record.label}
        yield row


def rows_of(records: list[Record], upload: Upload, options: ImportOptions) -> list[Row]:
    rows = list(_rows(records, upload))
    octree_log.adopt(rows, upload, options)
    return rows
