"""API items as a plain table for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_items(items: Sequence[Mapping[str, Any]], *columns: str) -> None:
    table = Table(*columns, box=None)
    for item in items:
        table.add_row(*(Text("" if item[column] is None else str(item[column])) for column in columns))
    console = Console()
    console.width = console.width if console.is_terminal else 1000
    console.print(table)
