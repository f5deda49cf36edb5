"""Google Benchmark's CSV."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ..grids import grids_under
from ..options import ImportOptions
from ..preamble import find_devices, find_start
from ..quantities import Numbers
from ..report import Report
from ..upload import Upload
from .gbench import COMPLEXITY, SECONDS, Record, rows_of

_HEADER = re.compile(r'real_time"?([,;\t]) ?"?cpu_time')
_TIMES = {"real_time": "time", "cpu_time": "cpu_time"}
_TEXTS = ("", "name", "iterations", "time_unit", "label", "error_occurred", "error_message")
# An error row ends here, without the counters' cells.
_FIXED_COLUMNS = 10


def recognises(upload: Upload) -> bool:
    return bool(_HEADER.search(upload.text))


def _record(line: int, cells: dict[str, str], numbers: Numbers) -> Record:
    record = Record(cells["name"], line, label=cells.get("label"))
    failed = cells.get("error_occurred", "").lower() == "true"
    if failed or (cells.get("error_occurred") and not cells["real_time"]):
        record.status, record.message = "failed" if failed else "skipped", cells.get("error_message")
    elif not record.name.endswith(COMPLEXITY):
        record.iterations = numbers.read(cells.get("iterations", ""), line, "iterations")
        # The first versions had no such column, and a percentage has no unit.
        unit = cells.get("time_unit", "ns")
        if unit not in SECONDS and not record.name.endswith("_cv"):
            raise InputError(f"line {line}: {unit!r} is not a time unit")
        for title, cell in cells.items():
            if title in _TIMES:
                record.metrics[_TIMES[title]] = ("s", numbers.read(cell, line, title) / SECONDS.get(unit, 1))
            elif cell and title not in _TEXTS:
                record.count(title, numbers.read(cell, line, title))
    return record


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for grid in grids_under(upload, _HEADER):
        if "name" not in grid.header:
            raise InputError(f"line {grid.line}: Google Benchmark's `name` column is missing")
        rows = grid.whole_rows(upload, min(len(grid.header), _FIXED_COLUMNS))
        values = [index for index, title in enumerate(grid.header) if title not in _TEXTS]
        numbers = grid.numbers(rows, values, options.decimal)
        records = [_record(line, dict(zip(grid.header, cells, strict=True)), numbers) for line, cells in rows]
        yield Report(
            rows_of(records, upload, options), find_devices(grid.preamble), find_start(grid.preamble)
        )
