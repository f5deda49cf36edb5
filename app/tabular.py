"""Tables as plain data, for pages, the API and CSV files alike."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from fastapi import Response

from warpboard.params import format_value, value_key
from warpboard.units import format_number, format_quantity, format_ratio, format_share

Kind = Literal[
    "text", "prose", "code", "command", "badge", "variant", "moment", "number", "quantity", "ratio", "share"
]
Format = Literal["json", "csv"]
Row = dict[str, Any]
_Item = TypeVar("_Item")
_NUMBERS = {"number": format_number, "ratio": format_ratio, "share": format_share}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


@dataclass(frozen=True)
class Column:
    """`link` and `heat` name the row's fields that hold a cell's address and its shade from 0 to 1."""

    key: str
    label: str
    kind: Kind = "text"
    unit: str = ""
    link: str | None = None
    heat: str | None = None
    shown: bool = True
    exported: bool = True

    @property
    def numeric(self) -> bool:
        return self.kind == "quantity" or self.kind in _NUMBERS

    @property
    def heading(self) -> tuple[str, str]:
        """With its class, for the `sheet` macro."""
        return self.label, "number" if self.numeric else ""

    def show(self, value: Any) -> str:
        if isinstance(value, str | bool) or not self.numeric:
            return format_value(value)
        return format_quantity(value, self.unit) if self.kind == "quantity" else _NUMBERS[self.kind](value)

    def cell(self, row: Row) -> tuple[Kind, bool, str, str | None, float | None]:
        """What a template needs: the kind, whether that is numeric, the text, the address and the shade."""
        value = row.get(self.key)
        text = "" if value is None else self.show(value)
        return self.kind, self.numeric, text, row.get(self.link or ""), row.get(self.heat or "")


class Rows(Sequence[Row], Generic[_Item]):
    """Rows that are made when they are asked for, since a page shows 50 of thousands."""

    def __init__(self, items: Sequence[_Item], make: Callable[[_Item], Row]) -> None:
        self._items, self._make = items, make

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return list(map(self._make, found)) if isinstance(index, slice) else self._make(found)

    def __iter__(self) -> Iterator[Row]:
        return map(self._make, self._items)


@dataclass(frozen=True)
class Page:
    columns: list[Column]
    rows: Sequence[Row]
    number: int
    count: int
    first: int
    sorted_by: str
    descending: bool


@dataclass
class Table:
    """Rows hold raw values: seconds, plain ratios, and None for what is missing."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    subtitle: str = ""
    page_length: int = 50
    sortable: bool = True

    def page(self, query: Mapping[str, str]) -> Page:
        """The part that `sort.NAME` and `page.NAME` ask for.

        Empty columns are left out, except of `Rows`, whose columns must say themselves if they are `shown`.
        """
        order, asked = query.get(f"sort.{self.name}", ""), query.get(f"page.{self.name}", "")
        key, descending = order.removeprefix("-"), order.startswith("-")
        rows = self.rows
        columns = [column for column in self.columns if column.shown]
        if rows and not isinstance(rows, Rows):
            columns = [c for c in columns if any(row.get(c.key) not in (None, "") for row in rows)]
        if any(column.key == key for column in self.columns):
            rows = list(rows)
            known = [row for row in rows if row.get(key) is not None]
            known.sort(key=lambda row: value_key(row[key]), reverse=descending)
            rows = known + [row for row in rows if row.get(key) is None]
        count = max(1, math.ceil(len(rows) / self.page_length))
        number = min(max(int(asked), 1), count) if re.fullmatch(r"[0-9]{1,9}", asked) else 1
        start = (number - 1) * self.page_length
        return Page(
            columns, rows[start : start + self.page_length], number, count, start + 1, key, descending
        )


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    if isinstance(value, bool):
        return format_value(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def to_csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = [column for column in table.columns if column.exported]
    writer.writerow(_cell(f"{c.key} ({c.unit})" if c.unit else c.key) for c in columns)
    writer.writerows([_cell(row.get(column.key)) for column in columns] for row in table.rows)
    return text.getvalue()


def attachment(name: str) -> dict[str, str]:
    """The header that makes a browser save the answer."""
    plain = re.sub(r"[^A-Za-z0-9.]+", "-", name)[-120:]
    return {"Content-Disposition": f'attachment; filename="{plain}"'}


def csv_response(table: Table, name: str = "") -> Response:
    return Response(to_csv(table), media_type="text/csv", headers=attachment(f"{name or table.name}.csv"))
