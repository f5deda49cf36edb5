"""Units and numbers as tables write them."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError
from ..units import RATE_UNITS

_TIMES = (
    (1e9, r"ns|nsecs?|nanos|n(ano)?seconds?"),
    (1e6, r"[uµμ]s|[uµμ]secs?|micros|(u|micro)seconds?"),
    (1e3, r"ms|msecs?|millis|millisecs?|m(illi)?seconds?"),
    (1.0, r"s|secs?|seconds?"),
    (1 / 60, r"minutes?"),
)
_PER_CALL = r"(/(op|it|iter|iteration|call|run))?"
_PER_SECOND = r"(/s|/sec|/second)"
_RATES = {
    "flops": rf"flops|flops?{_PER_SECOND}",
    "bytes": rf"bps|(?<=[kmgt])bs|(b|bytes?|bits?){_PER_SECOND}",
    "edges": rf"teps|edges{_PER_SECOND}",
    "items": rf"fps|qps|(items?|elem(ent)?s?|keys?|ops?|it|img|images|samples|tok(en)?s?|rows){_PER_SECOND}",
}
_BITS = re.compile(r"[kKMGT]b(/s|ps)|(?i:.*bits?/.*)")
_SIDE_UNITS = re.compile(r"%|[x×]|[mk]?[WJ]|[kKMGT]i?B|[kMG]Hz|cycles")

NUMBER = r"[-+−]?(?:\d[\d,.']*(?: \d{3}(?!\d)[\d,.]*)*|[.,]\d+)(?:[eE][-+]?\d+)?"
# A number, perhaps with a spread, then perhaps a unit.
_QUANTITY = re.compile(rf"({NUMBER}) ?([^\d\s±][^\s±]*)?(?: ?(?:±|\+/?-) ?[\d.,]+ ?([^\d\s%]\S*)?%?)?")
# A spreadsheet with decimal commas leaves these as they were.
_C_EXPONENT = re.compile(r"\d\.\d+e[-+]\d+")
_UNDER_MARK = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    for mark, group in (".,", ",.")
}


class Unit(NamedTuple):
    #: The metric that such a value is: `time`, `bytes_rate` and so on, or None.
    kind: str | None
    base: str
    times: float = 1.0
    per: float = 1.0

    def convert(self, value: float) -> float:
        return value * self.times / self.per


@lru_cache(maxsize=1024)
def known_unit(text: str) -> Unit | None:
    plain = text.lower()
    for per_second, spellings in _TIMES:
        if re.fullmatch(f"({spellings}){_PER_CALL}", plain):
            return Unit("time", "s", per=per_second)
    for kind, spellings in _RATES.items():
        if rate := re.fullmatch(rf"(?:([kmgtp])(i?) ?)?(?:{spellings})", plain):
            scale = (1024.0 if rate[2] else 1000.0) ** " kmgtp".index(rate[1] or " ")
            return Unit(f"{kind}_rate", RATE_UNITS[kind], scale, 8.0 if _BITS.fullmatch(text) else 1.0)
    return Unit(None, text) if _SIDE_UNITS.fullmatch(text) else None


def unit_of(text: str) -> Unit:
    return known_unit(text) or Unit(None, text)


def split_quantity(cell: str) -> tuple[str, Unit | None] | None:
    """The digits and unit of `1,024`, `3.5 ms` or `2.1 ± 0.1 ms`. None for other text."""
    if cell.replace(".", "", 1).isdigit():
        return cell, None
    if len(cell) > 64 or not (found := _QUANTITY.fullmatch(cell)):
        return None
    text = found[2] or found[3]
    unit = known_unit(text) if text else None
    return None if text and not unit else (found[1], unit)


def _read(digits: str, mark: str) -> float | None:
    digits = digits.replace("−", "-")
    if not _UNDER_MARK[mark].fullmatch(digits):
        return None
    return float(re.sub("[,' ]" if mark == "." else "[.' ]", "", digits).replace(",", "."))


class Numbers:
    """Reads the numbers of one table, which share a decimal mark."""

    def __init__(self, cells: Iterable[tuple[int, str]], delimiter: str, mark: str | None) -> None:
        self.mark = mark or self._find_mark(cells, delimiter)

    @staticmethod
    def _find_mark(cells: Iterable[tuple[int, str]], delimiter: str) -> str:
        """The first value that only one mark explains settles it. `1,234` alone does not."""
        doubts: dict[str, tuple[int, str]] = {}
        whole_numbers = False
        for line, cell in cells:
            if (quantity := split_quantity(cell)) and not _C_EXPONENT.fullmatch(quantity[0]):
                point, comma = _read(quantity[0], "."), _read(quantity[0], ",")
                if (point is None) != (comma is None):
                    return "," if point is None else "."
                if point != comma:
                    doubts.setdefault("," if "," in quantity[0] else ".", (line, cell))
                whole_numbers |= point == comma
        # Spreadsheets write semicolons where the comma is the decimal mark.
        if delimiter == ";" and doubts.keys() == {","}:
            return ","
        if doubt := doubts.get(",") or (delimiter == ";" and whole_numbers and doubts.get(".")):
            raise InputError(
                f"line {doubt[0]}: {doubt[1]!r} may have a decimal mark or a thousands separator; "
                "give --decimal . or --decimal ,"
            )
        return "."

    def parse(self, digits: str) -> float | None:
        if self.mark == "." and digits.replace(".", "", 1).isdecimal():
            return float(digits)
        return _read(digits, "." if _C_EXPONENT.fullmatch(digits) else self.mark)

    def read(self, cell: str, line: int, column: str) -> float:
        """NaN for a cell that says it has no value."""
        if cell.lower().lstrip("+-") in ("", "nan", "inf", "infinity", "n/a"):
            return math.nan
        if not split_quantity(cell) or (value := self.parse(cell)) is None:
            raise InputError(
                f"line {line}: {cell[:40]!r} under {column!r} is not a number like 1{self.mark}5"
            )
        return value
