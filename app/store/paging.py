"""Pages by key: a cursor is the sort key of the last item."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from warpboard.errors import InputError

_Row = TypeVar("_Row")


def read_cursor(cursor: str, length: int) -> tuple[int, ...]:
    parts = cursor.split("_")
    if len(parts) != length or not all(re.fullmatch(r"-?[0-9]{1,18}", part) for part in parts):
        raise InputError("cursor: pass the `next` of the page before, unchanged")
    return tuple(map(int, parts))


def cut(
    rows: Sequence[_Row], limit: int, key: Callable[[_Row], tuple[Any, ...]]
) -> tuple[Sequence[_Row], str | None]:
    """The first `limit` rows, and the cursor of the next page if there are more."""
    return rows[:limit], "_".join(map(str, key(rows[limit - 1]))) if len(rows) > limit else None
