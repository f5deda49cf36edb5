"""Tables as plain data, for pages, the API and CSV files alike."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from fastapi import Response

from warpboard.params import format_value, value_key
from warpboard.units import format_number, format_quantity, format_ratio, format_share

Kind = Literal[
    "text", "prose", "code", "command", "badge", "variant", "moment", "number", "quantity", "ratio", "share"
]
Format = Literal["json", "csv"]
Row = dict[str, Any]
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
        return self.kind in ("number", "quantity", "ratio", "share")

    def show(self, value: Any) -> str:
        if not self.numeric or isinstance(value, str | bool):
            return format_value(value)
        if self.kind == "quantity":
            return format_quantity(value, self.unit)
        return {"number": format_number, "ratio": format_ratio, "share": format_share}[self.kind](value)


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
        """The part that `sort.NAME` and `page.NAME` ask for, without the columns that are empty."""
        order, asked = query.get(f"sort.{self.name}", ""), query.get(f"page.{self.name}", "")
        key, descending = order.removeprefix("-"), order.startswith("-")
        rows = self.rows
        if any(column.key == key for column in self.columns):
            known = [row for row in rows if row.get(key) is not None]
            known.sort(key=lambda row: value_key(row[key]), reverse=descending)
            rows = known + [row for row in rows if row.get(key) is None]
        count = max(1, math.ceil(len(rows) / self.page_length))
        number = min(max(int(asked), 1), count) if re.fullmatch(r"[0-9]{1,9}", asked) else 1
        start = (number - 1) * self.page_length
        columns = [
            column
            for column in self.columns
            if column.shown and (not rows or any(row.get(column.key) not in (None, "") for row in rows))
        ]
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
