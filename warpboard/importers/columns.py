"""Decides what each column of a table is for."""

import re
from dataclasses import dataclass

from ..errors import InputError
from .cells import Record
from .headers import NO_VALUE, SPREAD, Header, read_header, slug
from .quantities import Unit, split_quantity, unit_of

#: The first column with one of these names takes the role, and others are params.
_ONE_OF = {
    "suite": "suite",
    "benchmark": "benchmark benchmark_name bench test test_name name kernel_name function op operation "
    "algorithm workload command",
    "variant": "variant kernel_provider provider implementation impl kernel method backend library framework",
    "device": "gpu_name device_name gpu device",
    "unit": "unit units metric_unit time_unit",
    "metric": "metric metric_name",
}
NAME_HEADINGS = f"{_ONE_OF['benchmark']} {_ONE_OF['variant']}".split()
_ANY_OF = {
    "status": re.compile(r"status|disposition|check|correct|verified"),
    "info": re.compile(
        r"timestamp|date|datetime|notes?|comments?|remarks?|description|x_label|\w+_version|commit"
    ),
    "ignore": re.compile(r"run|rep|repetition|trial|iteration|unnamed_\d+"),
}
_ROLES = ("param", "value", *_ONE_OF, *_ANY_OF)
_PARAM_NAMES = re.compile(
    r"[a-z]|(n|num)_\w+|\w*(size|len|length|dim|count|batch|threads|blocks|heads|rows|cols|bytes|elements)"
)
_COUNTS = ("iterations", "iters", "samples", "runs", "rounds", "repetitions", "instances", "calls")
_NOT_A_MODEL = re.compile(r"(cpu|gpu|cuda|host|device)?:?\d*", re.IGNORECASE)


@dataclass(eq=False)
class Column:
    index: int
    title: str
    header: Header
    cells: list[str]
    role: str = ""
    unit: Unit | None = None

    def __post_init__(self) -> None:
        self.filled = [cell for cell in self.cells[:1000] if cell.lower() not in NO_VALUE]
        quantities = [quantity for cell in self.filled if (quantity := split_quantity(cell))]
        self.numeric = 2 * len(quantities) >= len(self.filled)
        self.fractional = any(
            not re.fullmatch(r"-?\d+(\.0+)?|\d{1,3}(,\d{3})+", digits) for digits, _ in quantities
        )
        self.cell_unit = next((unit for _, unit in quantities if unit and not unit.base.endswith("B")), None)

    @property
    def main(self) -> bool:
        """A value that can stand for a result, as a percentage or a speed-up cannot."""
        aside = self.unit and self.unit.base in ("%", "x", "×")
        return self.role == "value" and not aside and self.header.rank != SPREAD


def _given_roles(columns: list[Column], given: dict[str, str]) -> None:
    by_title = {column.title.lower(): column for column in columns}
    for title, role in given.items():
        if not (column := by_title.get(title.lower())):
            raise InputError(f"--column {title!r}: the headings are {', '.join(c.title for c in columns)}")
        column.role, column.unit = (role, None) if role in _ROLES else ("value", unit_of(role))


def _named_roles(columns: list[Column]) -> None:
    by_name = {slug(column.title): column for column in reversed(columns) if not column.role}
    for role, names in _ONE_OF.items():
        fitting = [by_name[name] for name in names.split() if name in by_name]
        fitting = [column for column in fitting if column.filled and not column.numeric]
        if role == "device":
            fitting = [column for column in fitting if not any(map(_NOT_A_MODEL.fullmatch, column.filled))]
        if fitting and not any(column.role == role for column in columns):
            fitting[0].role = role
    for column in columns:
        counts_rows = column.cells[:3] in (["0", "1", "2"][: len(column.cells)], ["1", "2", "3"])
        if column.role:
            continue
        if column.title in ("", "#") and (counts_rows or not column.filled):
            column.role = "ignore"
        elif column.numeric and (column.header.measures or column.cell_unit):
            column.role = "value"
        else:
            column.role = next(
                (role for role, names in _ANY_OF.items() if names.fullmatch(slug(column.title))), ""
            )
    for column in columns:
        if column.role == "value":
            column.unit = column.unit or column.header.unit or column.cell_unit


def _guess_values(columns: list[Column]) -> None:
    """Where no heading names a value, the params come first and the values after them, as Triton writes."""
    free = [column for column in columns if not column.role]
    numeric = [column for column in free if column.numeric and not _PARAM_NAMES.fullmatch(slug(column.title))]
    if numeric[:1] == free[:1] and not any(column.role in ("benchmark", "variant") for column in columns):
        numeric = numeric[1:]
    if sweep := [column for column in numeric if column.title.isdecimal()]:
        numeric = sweep
    last_text = max((column.index for column in free if column not in numeric), default=-1)
    first = next((column.index for column in numeric if column.fractional or sweep), last_text + 1)
    fractions = [column for column in free[1:] if column.numeric and column.fractional]
    for column in [column for column in numeric if column.index >= first] or numeric[-1:] or fractions:
        column.role = "value"


def _fill_units(columns: list[Column], given: str | None, line: int) -> None:
    values = [column for column in columns if column.role == "value"]
    stated = [column for column in values if column.unit and column.main]
    for column in values:
        if column.unit:
            continue
        # `Min (sec)  Max  Average` states the unit once.
        peers = [peer for peer in stated if peer.header.rank != 1] or stated
        if column.header.rank != 1 and len({peer.unit for peer in peers}) == 1:
            column.unit = peers[0].unit
        elif any(other.role == "unit" for other in columns):
            continue
        elif text := given or column.header.aside:
            column.unit = unit_of(text)
        elif stated and not (
            column.header.timed and all(peer.unit and peer.unit.kind != "time" for peer in stated)
        ):
            column.unit = Unit(None, "")
        else:
            raise InputError(
                f"line {line}: the column {column.title!r} has no unit; give it, as in --unit ms"
            )


def _settle_the_rest(columns: list[Column], rows: list[Record]) -> None:
    """Counts of runs, and fractions after the first value, are outcomes, unless rows differ only in them."""
    first = min(column.index for column in columns if column.role == "value")
    free = [column for column in columns if not column.role]
    outcomes = [
        column
        for column in free
        if column.numeric and (slug(column.title) in _COUNTS or (column.index > first and column.fractional))
    ]
    for column in free:
        column.role = "param"
    if outcomes:
        keys = [
            column.cells
            for column in columns
            if column.role in ("param", *_ONE_OF) and column not in outcomes
        ]
        if len(set(zip(*keys, strict=True))) >= len(rows) or len(rows) == 1:
            for column in outcomes:
                column.role = "info" if slug(column.title) in _COUNTS else "value"
                column.unit = Unit(None, column.header.aside or "")


def read_columns(
    line: int, titles: list[str], rows: list[Record], given: dict[str, str], unit: str | None
) -> list[Column]:
    columns = [
        Column(index, title, read_header(title), [cells[index] for _, cells in rows])
        for index, title in enumerate(titles)
    ]
    _given_roles(columns, given)
    _named_roles(columns)
    if not any(column.main for column in columns):
        _guess_values(columns)
    if not any(column.role == "value" for column in columns):
        raise InputError(f"line {line}: no column holds values; name one with --column 'HEADER=ms'")
    _fill_units(columns, unit, line)
    _settle_the_rest(columns, rows)
    kept = [column.title for column in columns if column.role in ("param", "value")]
    if twice := next((title for title in kept if kept.count(title) > 1), None):
        raise InputError(f"line {line}: two columns are called {twice!r}; rename one")
    return columns
