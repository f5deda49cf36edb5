"""What views read from the database, remembered until the suite's results change, in whichever process."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import sqlalchemy as sa

from warpboard.baseline import baseline_speedups

from ..database import in_lists
from ..store import catalog
from ..store.devices import list_devices
from ..store.points import Point, find_points
from ..store.selection import Selection
from ..store.stamps import read_stamps
from .ceilings import SUITE as CEILINGS
from .ceilings import Ceilings, ceiling_share, find_ceilings
from .colours import variant_colours
from .memory import Found, memory_of

_VERBOSE = re.compile(r"^NVIDIA |\((R|TM)\)|( \d+-Core)? Processor| CPU @ [\d.]+GHz| \d+GB HBM\w*")
_Value = TypeVar("_Value")


class Library:
    """For one reading transaction. What it returns is shared between requests, except for `points`."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.devices = list_devices(connection)
        self._stamps = read_stamps(connection)
        self._memory = memory_of(connection, self.devices)

    def _stamp(self, suites: Sequence[str]) -> object:
        """Of these suites or of all, and of the ceilings that their points are set against."""
        return [self._stamps.get(suite) for suite in (*suites, CEILINGS)] if suites else self._stamps

    def remember(self, name: str, suite: str, read: Callable[[], _Value]) -> _Value:
        """Something drawn from one suite's points."""
        return self._memory.fact((name, suite), (self._stamp([suite]), self.colours), read)

    def _of_each_suite(
        self, read: Callable[[sa.Connection, Sequence[str]], list[dict[str, Any]]]
    ) -> list[dict[str, Any]]:
        """The items of every suite in order. Only those suites that have changed are read."""
        known: dict[str, tuple[int, list[dict[str, Any]]]] = self._memory.fact(read, None, dict)
        own = known.copy()
        stale = {
            name: stamp for name, stamp in self._stamps.items() if name not in own or own[name][0] != stamp
        }
        fresh: dict[str, tuple[int, list[dict[str, Any]]]] = {
            name: (stamp, []) for name, stamp in stale.items()
        }
        for some in in_lists(list(stale)):
            for item in read(self.connection, some):
                fresh[item["suite"]][1].append(item)
        known |= fresh
        own |= fresh
        return [item for name in sorted(self._stamps) for item in own[name][1]]

    @cached_property
    def benchmarks(self) -> list[dict[str, Any]]:
        return self._of_each_suite(catalog.list_benchmarks)

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        return self._of_each_suite(catalog.sample_results)

    @cached_property
    def device_counts(self) -> list[dict[str, Any]]:
        return self._of_each_suite(catalog.count_by_device)

    @cached_property
    def colours(self) -> dict[str, str]:
        stamp = catalog.cases_stamp(self.connection)
        return self._memory.fact("colours", stamp, lambda: variant_colours(self.connection))

    @cached_property
    def ceilings(self) -> Ceilings:
        return self._memory.fact("ceilings", self._stamp([CEILINGS]), lambda: find_ceilings(self.connection))

    @cached_property
    def device_names(self) -> dict[int, str]:
        """Labels short enough for a legend, where that leaves them distinct."""
        names = {device["id"]: device["label"] for device in self.devices}
        for needless in (_VERBOSE, re.compile(r" \(example\)$")):
            short = {device_id: needless.sub("", name) for device_id, name in names.items()}
            uses = Counter(short.values())
            names |= {device_id: name for device_id, name in short.items() if name and uses[name] == 1}
        return names

    def points(self, selection: Selection, limit: int) -> Found:
        """Enriched points without their telemetry, and whether there are more."""

        def read() -> Found:
            points, following = find_points(self.connection, selection, limit, lean=True)
            self.enrich(points)
            return points, following is not None

        # A chosen run of another suite may have been deleted.
        stamp = self._stamp(() if selection.runs else selection.suites)
        points, more = self._memory.points(repr((selection, limit)), stamp, read)
        return [point.copy() for point in points], more

    def enrich(self, points: Sequence[Point]) -> None:
        """Add what views need beyond the stored result."""
        ceilings = self.ceilings
        for point, speedup in zip(points, baseline_speedups(points), strict=True):
            point["speedup"] = speedup
            point["ceiling_share"] = ceiling_share(point, ceilings)
            point["device_name"] = self.device_names[point["device_id"]]
            point["path"] = f"/runs/{point['run_id']}/results/{point['position']}"
