"""What views read from the database, remembered until the suite's results change, in whichever process."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

import sqlalchemy as sa

from ..database import in_lists
from ..store import catalog
from ..store.devices import list_devices
from ..store.points import ResultRow, find_rows
from ..store.selection import Selection
from ..store.shapes import Samples, Shape, sample_shapes
from ..store.stamps import read_stamps
from .ceilings import SUITE as CEILINGS
from .ceilings import Ceilings, find_ceilings
from .colours import variant_colours
from .memory import Found, memory_of
from .params import grouped
from .point import Device, Point, read_points

_VERBOSE = re.compile(r"^NVIDIA |\((R|TM)\)|( \d+-Core)? Processor| CPU @ [\d.]+GHz| \d+GB HBM\w*")
_EXAMPLE = re.compile(r" \(example\)$")
_Value = TypeVar("_Value")
Item = dict[str, Any]


def _named(details: Sequence[Item]) -> dict[int, Device]:
    """With short names, where that leaves them distinct."""
    names = {device["id"]: device["label"] for device in details}
    only_examples = all(device["example"] for device in details)
    for needless in (_VERBOSE, _EXAMPLE) if only_examples else (_VERBOSE,):
        short = {device_id: needless.sub("", name) for device_id, name in names.items()}
        uses = Counter(short.values())
        names |= {device_id: name for device_id, name in short.items() if name and uses[name] == 1}
    return {
        d["id"]: Device(d["id"], d["label"], names[d["id"]], d["kind"] == "cpu", d["example"])
        for d in details
    }


class Library:
    """For one reading transaction. What it returns is shared between requests, and must not be changed."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.device_details = list_devices(connection)
        self._stamps = read_stamps(connection)
        self._memory = memory_of(connection, self.device_details)
        self.devices = self._memory.fact("devices", None, lambda: _named(self.device_details))

    def _stamp(self, suites: Sequence[str]) -> object:
        """Of these suites or of all, and of the ceilings that their points are set against."""
        return [self._stamps.get(suite) for suite in (*suites, CEILINGS)] if suites else self._stamps

    def remember(self, name: str, suite: str, read: Callable[[], _Value]) -> _Value:
        """Something drawn from one suite's points."""
        return self._memory.fact((name, suite), (self._stamp([suite]), self.colours), read)

    def _by_suite(
        self, name: str, read: Callable[[Sequence[str], Mapping[str, Any]], Mapping[str, Any]]
    ) -> list[Any]:
        """Each suite's value, if it has one. `read` gets the changed suites and their old values."""
        kept: dict[str, tuple[int, Any]] = self._memory.fact(name, None, dict)
        own = kept.copy()
        stale = [suite for suite, stamp in self._stamps.items() if suite not in own or own[suite][0] != stamp]
        for some in in_lists(stale):
            fresh = read(some, {suite: own[suite][1] for suite in some if suite in own})
            own |= {suite: (self._stamps[suite], fresh.get(suite)) for suite in some}
        kept |= {suite: own[suite] for suite in stale}
        return [own[suite][1] for suite in sorted(self._stamps) if own[suite][1]]

    def _listed(self, read: Callable[[sa.Connection, Sequence[str]], list[Item]]) -> list[Item]:
        lists = self._by_suite(
            read.__name__, lambda some, _: grouped(read(self.connection, some), itemgetter("suite"))
        )
        return list(chain.from_iterable(lists))

    @cached_property
    def benchmarks(self) -> list[Item]:
        return self._listed(catalog.list_benchmarks)

    @cached_property
    def device_counts(self) -> list[Item]:
        return self._listed(catalog.count_by_device)

    @cached_property
    def shapes(self) -> list[Shape]:
        samples: list[Samples] = self._by_suite("shapes", partial(sample_shapes, self.connection))
        return [shape for own in samples for shape in own]

    @cached_property
    def colours(self) -> dict[str, str]:
        stamp = catalog.cases_stamp(self.connection)
        return self._memory.fact("colours", stamp, lambda: variant_colours(self.connection))

    def colours_of(self, points: Iterable[Point]) -> dict[str, str]:
        return {variant: self.colours[variant] for variant in dict.fromkeys(p.variant for p in points)}

    @cached_property
    def ceilings(self) -> Ceilings:
        return self._memory.fact("ceilings", self._stamp([CEILINGS]), lambda: find_ceilings(self.connection))

    def ranked_devices(self, counts: Mapping[int, int]) -> dict[int, str]:
        """Names by id. GPUs come first, then the user's own before the examples, then the most results."""

        def rank(device_id: int) -> tuple[int, ...]:
            device = self.devices[device_id]
            return device.is_cpu, device.example, -counts[device_id], device_id

        return {device_id: self.devices[device_id].name for device_id in sorted(counts, key=rank)}

    def devices_of(self, points: Iterable[Point]) -> dict[int, str]:
        return self.ranked_devices(Counter(point.device.id for point in points))

    def points(self, selection: Selection, limit: int) -> Found:
        """Up to `limit` points, and whether there are more."""

        def read() -> Found:
            rows, following = find_rows(self.connection, selection, limit)
            # In the order in which they are made, a pass over thousands of points walks through memory.
            return self.read(sorted(rows, key=attrgetter("run_id", "position"))), following is not None

        # A chosen run of another suite may have been deleted.
        stamp = self._stamp(() if selection.runs else selection.suites)
        return self._memory.points(repr((selection, limit)), stamp, read)

    def read(self, rows: Sequence[ResultRow]) -> list[Point]:
        return read_points(self.connection, rows, self.devices, self.ceilings)
