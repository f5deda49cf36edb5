"""The result with which each device enters each case of a benchmark."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from .params import grouped, settings_of
from .point import Point
from .ranking import by_conditions, contests

MATCHES = {"best": "Best variant", "same": "Same variant", "exact": "Same variant and setting"}
#: Points by device id.
Case = dict[int, Point]
Speeds = dict[int, list[float]]


@dataclass
class Entries:
    suite: str
    benchmark: str
    settings: frozenset[str]
    #: Under keys that sort.
    cases: dict[tuple[Any, str], Case]

    @cached_property
    def shared(self) -> list[Case]:
        return [case for case in self.cases.values() if len(case) > 1]

    def speeds(self, reference: int) -> Speeds:
        """Each other device's speeds as multiples of the reference's, on the cases that they share."""
        found: defaultdict[int, list[float]] = defaultdict(list)
        for case in self.shared:
            if rival := case.get(reference):
                for device_id, point in case.items():
                    if device_id != reference:
                        found[device_id].append(point.speed_over(rival))
        return dict(found)


def _entries(points: Sequence[Point], match: str) -> Entries:
    """Each device enters under one group of conditions: the one that most devices have."""
    settings = frozenset() if match == "exact" else settings_of(points)
    groups = {
        key: by_conditions(own)
        for key, own in grouped(filter(attrgetter("time"), points), attrgetter("device.id")).items()
    }
    usual = Counter(conditions for own in groups.values() for conditions in own)
    cases: defaultdict[tuple[Any, str], Case] = defaultdict(dict)
    for device_id, own in groups.items():
        for contest in contests(own[max(own, key=usual.__getitem__)], settings):
            if match == "best":
                cases[contest.params.key, ""][device_id] = contest.winner
            else:
                for _, point in contest.ranked:
                    cases[contest.params.key, point.variant][device_id] = point
    return Entries(points[0].suite, points[0].benchmark, settings, dict(cases))


def find_entries(points: Sequence[Point], match: str, devices: Mapping[int, str]) -> list[Entries]:
    """By suite, and then in the order in which the first of the devices ran them."""
    rank = {device_id: index for index, device_id in enumerate(devices)}

    def order(own: Sequence[Point]) -> tuple[Any, ...]:
        firsts = {point.device.id: point.position for point in reversed(own)}
        return own[0].suite, min((rank[key], position) for key, position in firsts.items()), own[0].benchmark

    return [
        _entries(own, match)
        for own in sorted(grouped(points, attrgetter("suite", "benchmark")).values(), key=order)
    ]
