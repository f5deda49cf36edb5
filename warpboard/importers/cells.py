"""Splits lines into cells."""

import csv
import re
from collections.abc import Iterator

from ..errors import InputError
from .quantities import known_unit

PIPE, GAP, SPACE = "|", "  ", " "
#: A line's number and its cells. A blank line has none, and a rule has RULE.
Record = tuple[int, list[str]]
RULE = ["---"]

_RULE = re.compile(r"[\s|+:=─-╿-]+")
_PIPES = re.compile(r"(?<!\\)[|│┃]")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_LONGEST_CELL_LINES = 20


def _pipe_cells(line: str) -> list[str]:
    cells = _PIPES.split(line.strip())
    if not cells[0] and len(cells) > 1:
        cells = cells[1 : None if cells[-1] else -1]
    if any(mark in line for mark in "`*[\\"):
        cells = [_LINK.sub(r"\1", cell).replace("**", "").replace("`", "") for cell in cells]
        cells = [re.sub(r"\\([|_*<>])", r"\1", cell) for cell in cells]
    return cells


def _word_cells(line: str) -> list[str]:
    """A bracketed unit stays with its header, and a bare one with its number."""
    cells: list[str] = []
    for word in line.split():
        if cells and (word[0] in "([" or (cells[-1][0].isdigit() and word[0] > "9" and known_unit(word))):
            cells[-1] += f" {word}"
        else:
            cells.append(word)
    return cells


def _quoted_cells(lines: list[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """The cells, and how many lines they take. A stray quote in a log line swallows no other line."""
    for strict, length in ((True, _LONGEST_CELL_LINES), (False, 1)):
        some = (f"{lines[at]}\n" for at in range(index, min(index + length, len(lines))))
        reader = csv.reader(some, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            return next(reader), reader.line_num
        except csv.Error as error:
            problem = error
    raise InputError(f"line {index + 1}: {problem}")


def records(lines: list[str], delimiter: str) -> Iterator[Record]:
    index = 0
    while index < len(lines):
        line, taken = lines[index], 1
        if _RULE.fullmatch(line) and any(
            dashes in line for dashes in ("--", "==", "─", "━", ":-", "-:", "|-")
        ):
            cells = RULE
        elif delimiter == PIPE and not line.startswith('"'):
            cells = _pipe_cells(line)
        elif delimiter == GAP:
            cells = re.split(r"\s{2,}", line.strip())
        elif delimiter == SPACE:
            cells = _word_cells(line)
        elif '"' in line:
            cells, taken = _quoted_cells(lines, index, delimiter)
        else:
            cells = line.split(delimiter)
        cells = list(map(str.strip, cells))
        yield index + 1, cells if cells == RULE or "".join(cells).strip("-") else []
        index += taken
