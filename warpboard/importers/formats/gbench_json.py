"""Google Benchmark's JSON."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ...errors import InputError
from ..options import ImportOptions
from ..preamble import find_devices
from ..report import Report, facts, moment
from ..upload import Upload
from .gbench import COMPLEXITY, SECONDS, Record, rows_of

_NOT_COUNTERS = {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads"}


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str
    run_name: str | None = None
    run_type: str | None = None
    aggregate_name: str | None = None
    iterations: float | None = None
    real_time: float | None = None
    cpu_time: float | None = None
    time_unit: Literal["ns", "us", "ms", "s"] = "ns"
    label: str | None = None
    error_occurred: bool = False
    error_message: str | None = None
    skipped: bool = False
    skip_message: str | None = None


class _File(BaseModel):
    context: dict[str, Any] = {}
    benchmarks: list[_Entry]


def _documents(upload: Upload) -> list[dict[str, Any]]:
    return upload.documents_with("benchmarks", "real_time", "cpu_time", "run_type", "error_occurred")


def recognises(upload: Upload) -> bool:
    return bool(_documents(upload))


def _record(entry: _Entry) -> Record:
    record = Record(entry.name, iterations=entry.iterations, label=entry.label)
    if entry.name.endswith(COMPLEXITY):
        return record
    if entry.aggregate_name:
        record.name = entry.run_name or entry.name.removesuffix(f"_{entry.aggregate_name}")
        record.aggregate = entry.aggregate_name
    elif entry.run_type == "iteration":
        record.aggregate = ""
    if entry.error_occurred:
        record.status, record.message = "failed", entry.error_message
    elif entry.skipped:
        record.status, record.message = "skipped", entry.skip_message
    elif entry.real_time is None and not record.aggregate:
        raise InputError(f"{entry.name!r} has no real_time")
    for metric, value in (("time", entry.real_time), ("cpu_time", entry.cpu_time)):
        if value is not None:
            record.metrics[metric] = ("s", value / SECONDS[entry.time_unit])
    for counter, value in (entry.model_extra or {}).items():
        if counter not in _NOT_COUNTERS and (
            type(value) is float or (type(value) is int and abs(value) < 1e300)
        ):
            record.count(counter, float(value))
    return record


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for document in _documents(upload):
        file = _File.model_validate(document)
        context = facts(file.context) or {}
        header = {"started_at": moment(context.pop("date", None)), "host": context.pop("host_name", None)}
        yield Report(
            rows_of([_record(entry) for entry in file.benchmarks], upload, options),
            find_devices(f"{name}: {value}" for name, value in context.items()),
            header | {"environment": context or None},
        )
