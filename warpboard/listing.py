"""The console that every table is printed on, and API items as a plain table."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

# Rich would fold a table at 80 columns, which leaves a log unreadable and a row hard to grep.
PIPED_WIDTH = 200


def plain_console(stderr: bool = False) -> Console:
    """It prints users' text as it is."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    return console


def print_items(items: Sequence[Mapping[str, Any]], *columns: str) -> None:
    table = Table(*columns, box=None)
    for column in table.columns:
        column.overflow = "fold"
    for item in items:
        table.add_row(*(Text("" if item[column] is None else str(item[column])) for column in columns))
    plain_console().print(table)
