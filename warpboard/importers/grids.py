"""Finds the tables in a text, among titles and log lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ..errors import InputError
from .cells import GAP, PIPE, RULE, SPACE, Record, records
from .columns import NAME_HEADINGS
from .headers import NO_VALUE, is_units_row, read_header, slug
from .quantities import Numbers, split_quantity
from .upload import Upload

_DELIMITERS = ("\t", PIPE, ";", ",", GAP, SPACE)
_LINES_SAMPLED = 2000


@dataclass
class Grid:
    line: int
    header: list[str]
    delimiter: str
    #: The lines between the table before and this one.
    preamble: list[str]
    rows: list[Record] = field(default_factory=list)

    def whole_rows(self, upload: Upload, least: int | None = None) -> list[Record]:
        """Rows of the header's width. A broken row is an error, and other lines are noted."""
        width, whole, left_out = len(self.header), [], []
        for line, cells in self.rows:
            if len(cells) == width:
                whole.append((line, cells))
            elif len(cells) >= (least or width) and not any(cells[width:]):
                whole.append((line, (cells + [""] * width)[:width]))
            elif len(cells) > 1 and _numeric_cells(cells) >= (len(cells) / 2 if self.spaced else 1):
                hint = "; is a delimiter in a value not quoted?" if len(cells) > width else ""
                raise InputError(
                    f"line {line} has {len(cells)} cells, and line {self.line} has {width}{hint}"
                )
            else:
                left_out.append(line)
        upload.note_lines(left_out, "not rows of the table")
        return whole

    @property
    def spaced(self) -> bool:
        return self.delimiter in (GAP, SPACE)

    def numbers(self, rows: list[Record], columns: Iterable[int], mark: str | None) -> Numbers:
        cells = ((line, cells[index]) for index in columns for line, cells in rows)
        return Numbers(cells, self.delimiter, mark)


def _numeric_cells(cells: list[str]) -> int:
    return sum(map(bool, map(split_quantity, cells)))


def trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]


def _telling(header: list[str]) -> int:
    """How many cells read as headings of values."""
    return sum(read_header(cell).measures for cell in header if cell.lower() not in NO_VALUE)


def _heads_a_sweep(cells: list[str]) -> bool:
    """`kernel,128,256,512`."""
    return len(cells) > 2 and slug(cells[0]) in NAME_HEADINGS and all(cell.isdecimal() for cell in cells[1:])


class _Finder:
    """A line without numbers becomes a header when a row of its width follows."""

    def __init__(self, lines: list[str], delimiter: str) -> None:
        self._lines, self._delimiter = lines, delimiter
        self.grids: list[Grid] = []
        self._waiting: list[Record] = []
        self._end = 0

    def _header_for(self, row: list[str]) -> Record | None:
        current = self.grids[-1].header if self.grids else []
        choices = []
        for line, cells in self._waiting:
            header = trimmed(cells)
            # pandas prints no heading over its index.
            indexed = self._delimiter in (GAP, SPACE) and self._lines[line - 1].startswith(" ")
            if indexed and len(header) == len(row) - 1 and row[0].isdigit():
                header = ["", *header]
            if not 1 < len(header) <= len(row) or any(row[len(header) :]):
                continue
            telling = _telling(header)
            # Within a table, a line without numbers is more likely a failed row or a log line.
            failed = any(cell.lower() in NO_VALUE for cell in header if cell)
            if len(header) != len(current) or header == current or (telling and not failed):
                merit = (not is_units_row(header), header == current, telling, not failed, line)
                choices.append((merit, (line, header)))
        return max(choices)[1] if choices else None

    def _start(self, line: int, header: list[str]) -> None:
        self._hand_over([record for record in self._waiting if record[0] < line and len(record[1]) > 1])
        self._waiting = [record for record in self._waiting if record[0] > line]
        self.grids.append(Grid(line, header, self._delimiter, self._lines[self._end : line - 1]))

    def _hand_over(self, rows: list[Record]) -> None:
        if self.grids:
            self.grids[-1].rows += rows

    def scan(self, found: Iterator[Record]) -> list[Grid]:
        following, after_gap = next(found, None), True
        while following:
            (line, cells), following = following, next(found, None)
            if cells and cells != RULE:
                underlined = following is not None and following[1] == RULE
                marked = after_gap and underlined and self._delimiter == PIPE
                if len(cells) > 1 and (marked or (not self.grids and _heads_a_sweep(cells))):
                    self._start(line, trimmed(cells))
                elif len(cells) < 2 or not any(map(split_quantity, reversed(cells))):
                    self._waiting.append((line, cells))
                else:
                    if self._waiting and (header := self._header_for(cells)):
                        self._start(*header)
                    self._hand_over([*self._waiting, (line, cells)])
                    self._waiting = []
                    if self.grids and len(cells) >= len(self.grids[-1].header):
                        self._end = line
            after_gap = after_gap if cells == RULE else len(cells) < 2
        self._hand_over(self._waiting)
        return self.grids


def _merit(grid: Grid) -> tuple[bool, bool, int]:
    """Spaces also part the words of any prose, so every other delimiter is tried first."""
    rows = sum(
        len(cells) >= len(grid.header) and not any(cells[len(grid.header) :]) for _, cells in grid.rows
    )
    telling = bool(rows and _telling(grid.header))
    return telling and not grid.spaced, rows > 0 and (telling or not grid.spaced), rows


def find_grids(upload: Upload) -> list[Grid]:
    """The tables of whichever delimiter explains the text best."""
    merits, limit = {}, len(upload.lines)
    for delimiter in _DELIMITERS:
        if delimiter in upload.text or (delimiter == PIPE and "│" in upload.text):
            finder = _Finder(upload.lines, delimiter)

            def sampled(record: Record, finder: _Finder = finder, limit: int = limit) -> bool:
                return record[0] <= limit and not (
                    finder.grids and len(finder.grids[-1].rows) > _LINES_SAMPLED
                )

            if grids := finder.scan(takewhile(sampled, records(upload.lines, delimiter))):
                merits[delimiter] = max(map(_merit, grids))
                limit = min(limit, grids[-1].line + _LINES_SAMPLED) if merits[delimiter][1] else limit
    if not merits:
        return []
    best = max(merits, key=merits.__getitem__)
    grids = _Finder(upload.lines, best).scan(records(upload.lines, best))
    if not any(_telling(grid.header) for grid in grids):
        return grids
    others = [grid for grid in grids if not _telling(grid.header)]
    upload.note_lines(
        [line for grid in others for line, _ in grid.rows], "their table names no unit or value"
    )
    return [grid for grid in grids if _telling(grid.header)]
