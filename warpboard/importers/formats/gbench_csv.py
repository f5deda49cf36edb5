"""Google Benchmark's CSV."""

from collections.abc import Iterator

from ...errors import InputError
from ..layout import Layout
from ..options import ImportOptions
from ..preamble import find_devices, find_start
from ..quantities import Numbers, split_quantity
from ..report import Report
from ..upload import Upload
from .gbench import COMPLEXITY, RATES, SECONDS, Record, rows_of

_TIMES = {"real_time": "time", "cpu_time": "cpu_time"}
_TEXTS = ("", "name", "iterations", "time_unit", "label", "error_occurred", "error_message")
_FIXED = {*_TEXTS, *_TIMES, *RATES}
_LAYOUT = Layout(("real_time", "cpu_time", "iterations"), _FIXED - {""})


def recognises(upload: Upload) -> bool:
    return bool(_LAYOUT.delimiter(upload))


def _record(line: int, cells: dict[str, str], numbers: Numbers) -> Record:
    record = Record(cells["name"], line, label=cells.get("label"))
    failed = cells.get("error_occurred", "").lower() == "true"
    if failed or (cells.get("error_occurred") and not cells["real_time"]):
        record.status, record.message = "failed" if failed else "skipped", cells.get("error_message")
    elif not record.name.endswith(COMPLEXITY):
        record.iterations = numbers.read(cells.get("iterations", ""), line, "iterations")
        unit = cells.get("time_unit", "ns")
        if unit not in SECONDS and not record.name.endswith("_cv"):
            raise InputError(f"line {line}: {unit!r} is not a time unit")
        for title, cell in cells.items():
            if title in _TIMES:
                record.metrics[_TIMES[title]] = ("s", numbers.read(cell, line, title) / SECONDS.get(unit, 1))
            elif title not in _TEXTS and (title in RATES or split_quantity(cell)):
                record.count(title, numbers.read(cell, line, title))
    return record


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for grid in _LAYOUT.grids(upload):
        # Only the first versions, which knew no errors either, have no unit column.
        needed = ["name", *_TIMES, *["time_unit"] * ("error_occurred" in grid.header)]
        if missing := [title for title in needed if title not in grid.header]:
            raise InputError(f"line {grid.line}: Google Benchmark's column {missing[0]!r} is missing")
        # An error row ends without the counters' cells.
        rows = grid.whole_rows(upload, sum(title in _FIXED for title in grid.header if title))
        values = [index for index, title in enumerate(grid.header) if title not in _TEXTS]
        numbers = grid.numbers(rows, values, options.decimal)
        records = [_record(line, dict(zip(grid.header, cells, strict=True)), numbers) for line, cells in rows]
        yield Report(
            rows_of(records, upload, options), find_devices(grid.preamble), find_start(grid.preamble)
        )
