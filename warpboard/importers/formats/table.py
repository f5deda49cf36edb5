"""Any table: CSV, TSV, Markdown, pipes or aligned columns; long, or with one column per variant."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...limits import MAX_FIELDS
from ..cells import Record
from ..columns import read_columns
from ..grids import Grid, find_grids
from ..headers import NO_VALUE, is_units_row
from ..options import ImportOptions, assignments
from ..preamble import find_devices
from ..quantities import known_unit, split_quantity
from ..report import Report
from ..table_rows import TableRows
from ..upload import Upload

DEFAULT_BENCHMARK = "table"
_TOTALS = re.compile(r"((grand |sub)?total|geomean|geometric mean):?", re.IGNORECASE)
# These may also be benchmarks, which have every cell.
_LIKELY_TOTALS = ("sum", "mean", "average")


def recognises(upload: Upload) -> bool:
    """The last resort: `read` says what it could not find."""
    return True


def _is_data(cells: list[str]) -> bool:
    """A number, even a mistyped one, or a word that stands for one in a row with a name."""
    return (
        any(map(split_quantity, reversed(cells)))
        or any(" " not in cell and re.search(r"\d", cell) for cell in cells[1:])
        or (cells[0] != "-" and any(cell.lower() in NO_VALUE for cell in cells))
    )


def _data_rows(grid: Grid, upload: Upload) -> list[Record]:
    """Takes a row of units into the header, and fills a first column of merged cells."""
    rows = grid.whole_rows(upload)
    if rows and is_units_row(rows[0][1]):
        pairs = zip(grid.header, (cell.strip("()[]-") for cell in rows.pop(0)[1]), strict=True)
        grid.header = [f"{title} ({unit})" if known_unit(unit) else title for title, unit in pairs]
    kept: list[Record] = []
    prose = []
    for line, cells in rows:
        if _is_data(cells):
            cells[0] = cells[0] or (kept[-1][1][0] if kept else "")
            kept.append((line, cells))
        else:
            prose.append(line)
    upload.note_lines(prose, "they hold no value")
    last = kept[-1][1] if len(kept) > 1 else [""]
    if _TOTALS.fullmatch(last[0]) or (last[0].lower() in _LIKELY_TOTALS and "" in last):
        upload.note_lines([kept.pop()[0]], "a total of the rows above")
    return kept


def read_grid(grid: Grid, upload: Upload, options: ImportOptions, roles: dict[str, str]) -> Report:
    if len(grid.header) > 2 * MAX_FIELDS:
        raise InputError(f"line {grid.line}: a table may have at most {2 * MAX_FIELDS} columns")
    if not (rows := _data_rows(grid, upload)):
        return Report()
    roles = roles | assignments(options.column, "--column")
    columns = read_columns(grid.line, grid.header, rows, roles, options.unit)
    values = [column.index for column in columns if column.role == "value"]
    if not options.benchmark and not any(column.role == "benchmark" for column in columns):
        upload.note(f"the table names no benchmark, so it is {DEFAULT_BENCHMARK!r}; --benchmark names it")
    numbers = grid.numbers(rows, values, options.decimal)
    report = TableRows(columns, numbers, options.benchmark or DEFAULT_BENCHMARK).report(rows)
    report.devices = report.devices or find_devices(grid.preamble)
    return report


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    if not (grids := find_grids(upload)):
        raise InputError(
            "not a known format, and it has no table with a line of headings above rows of numbers"
        )
    previous = Report()
    for grid in grids:
        report = read_grid(grid, upload, options, {})
        report.devices = report.devices or previous.devices
        previous = report
        yield report
