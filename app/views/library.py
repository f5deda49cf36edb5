"""What views read from the database, remembered until its results change."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from warpboard.baseline import baseline_speedups

from ..store import catalog
from ..store.devices import list_devices
from ..store.points import Point, find_points
from ..store.selection import Selection
from .ceilings import Ceilings, ceiling_share, find_ceilings
from .colours import variant_colours

REMEMBERED_POINTS = 30_000
_VERBOSE = re.compile(r"^NVIDIA |\((R|TM)\)|( \d+-Core)? Processor| CPU @ [\d.]+GHz| \d+GB HBM\w*")
_Value = TypeVar("_Value")


@dataclass
class _Memory:
    """Holds for as long as the database has the same `stamp`, whichever process writes to it."""

    stamp: object
    facts: dict[str, Any] = field(default_factory=dict)
    points: dict[str, tuple[list[Point], bool]] = field(default_factory=dict)


_memories: WeakKeyDictionary[sa.Engine, _Memory] = WeakKeyDictionary()
_lock = threading.Lock()


class Library:
    """For one reading transaction. What it returns is shared between requests, except for `points`."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.devices = list_devices(connection)
        stamp = (catalog.fingerprint(connection), self.devices)
        memory = _memories.get(connection.engine)
        if memory is None or memory.stamp != stamp:
            memory = _memories[connection.engine] = _Memory(stamp)
        self._memory = memory

    def remember(self, name: str, read: Callable[[sa.Connection], _Value]) -> _Value:
        if name not in self._memory.facts:
            self._memory.facts[name] = read(self.connection)
        value: _Value = self._memory.facts[name]
        return value

    @property
    def benchmarks(self) -> list[dict[str, Any]]:
        return self.remember("benchmarks", catalog.list_benchmarks)

    @property
    def samples(self) -> list[dict[str, Any]]:
        return self.remember("samples", catalog.sample_results)

    @property
    def colours(self) -> dict[str, str]:
        return self.remember("colours", variant_colours)

    @property
    def ceilings(self) -> Ceilings:
        return self.remember("ceilings", find_ceilings)

    @cached_property
    def device_names(self) -> dict[int, str]:
        """Labels short enough for a legend, where that leaves them distinct."""
        names = {device["id"]: device["label"] for device in self.devices}
        for needless in (_VERBOSE, re.compile(r" \(example\)$")):
            short = {device_id: needless.sub("", name) for device_id, name in names.items()}
            uses = Counter(short.values())
            names |= {device_id: name for device_id, name in short.items() if name and uses[name] == 1}
        return names

    def points(self, selection: Selection, limit: int) -> tuple[list[Point], bool]:
        """Enriched points, and whether there are more."""
        key, known = repr((selection, limit)), self._memory.points
        if (found := known.get(key)) is None:
            points, following = find_points(self.connection, selection, limit)
            self.enrich(points)
            found = points, following is not None
        with _lock:
            known.pop(key, None)
            known[key] = found
            while sum(len(points) + 100 for points, _ in known.values()) > REMEMBERED_POINTS:
                del known[next(iter(known))]
        return [point.copy() for point in found[0]], found[1]

    def enrich(self, points: Sequence[Point]) -> None:
        """Add what views need beyond the stored result."""
        ceilings = self.ceilings
        for point, speedup in zip(points, baseline_speedups(points), strict=True):
            point["speedup"] = speedup
            point["ceiling_share"] = ceiling_share(point, ceilings)
            point["device_name"] = self.device_names[point["device_id"]]
            point["path"] = f"/runs/{point['run_id']}/results/{point['position']}"
