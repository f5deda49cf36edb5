"""What a process remembers of its database between requests, each value with the stamp it holds for."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from .point import Point

REMEMBERED_POINTS = 6000
_Value = TypeVar("_Value")
Found = tuple[list[Point], bool]


class Memory:
    def __init__(self, stamp: object) -> None:
        self.stamp = stamp
        self._facts: dict[Hashable, tuple[object, Any]] = {}
        self._points: dict[str, tuple[object, Found]] = {}
        self._lock = threading.Lock()

    def fact(self, name: Hashable, stamp: object, read: Callable[[], _Value]) -> _Value:
        known: tuple[object, _Value] | None = self._facts.get(name)
        if known is None or known[0] != stamp:
            known = self._facts[name] = stamp, read()
        return known[1]

    def points(self, name: str, stamp: object, read: Callable[[], Found]) -> Found:
        """As `fact`, but those that were used longest ago make room."""
        known = self._points.get(name)
        if known is None or known[0] != stamp:
            known = stamp, read()
        with self._lock:
            self._points.pop(name, None)
            self._points[name] = known
            held = sum(len(points) + 100 for _, (points, _) in self._points.values())
            while held > REMEMBERED_POINTS and len(self._points) > 1:
                _, (dropped, _) = self._points.pop(next(iter(self._points)))
                held -= len(dropped) + 100
        return known[1]


_memories: WeakKeyDictionary[sa.Engine, Memory] = WeakKeyDictionary()


def memory_of(connection: sa.Connection, stamp: object) -> Memory:
    """An empty one if `stamp` is not the one that it was made with."""
    memory = _memories.get(connection.engine)
    if memory is None or memory.stamp != stamp:
        memory = _memories[connection.engine] = Memory(stamp)
    return memory
