"""The two sides of a comparison, and which of their results belong together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .noise import Bools, Floats

BRANCH_PREFIX = "branch:"
#: A case's suite, benchmark, variant, params and, on a server, id.
Names = tuple[str, str, str, Mapping[str, Any], int | None]


@dataclass(frozen=True, eq=False)
class Place:
    """One entry of a run's `devices`."""

    label: str
    name: str
    #: Equal for two entries of one model of device.
    model: Hashable
    machine: str | None
    properties: Mapping[str, Any]
    device_id: int | None = None


class Side(NamedTuple):
    """Results by column, since an object for each of thousands would cost more than their verdicts."""

    #: The run document without its results.
    header: Mapping[str, Any]
    #: Gives the whole results of some rows, in document form.
    read: Callable[[Sequence[int]], Sequence[Mapping[str, Any]]] = lambda _: ()
    cases: Sequence[Hashable] = ()
    #: By case.
    names: Mapping[Any, Names] = {}
    places: Sequence[Place] = ()
    conditions: Sequence[Mapping[str, str]] = ()
    #: Of each result in its run.
    positions: Sequence[int] = ()
    statuses: Sequence[str] = ()
    messages: Sequence[str | None] = ()
    #: The metric and the unit of each result's Measure.
    kinds: Sequence[tuple[str, str]] = ()
    #: Three lines: each Measure's value, steady figure and error. NaN where there is none.
    figures: Floats = np.empty((3, 0))

    def value(self, row: int) -> float | None:
        return None if np.isnan(value := float(self.figures[0, row])) else value

    def positive(self) -> Bools:
        """Which results can be in a ratio."""
        least: Floats = self.figures[:2].min(0)
        return least > 0


_LIKENESS: tuple[Callable[[Place], Hashable], ...] = (
    lambda place: (place.model, place.machine, place.label),
    lambda place: (place.model, place.machine),
    lambda place: place.model,
)


def _pair_devices(base: dict[int, Place], new: dict[int, Place]) -> dict[int, int]:
    """For one case on several devices: the most alike first, and at last the only two that are left."""
    pairs = {}
    for likeness in _LIKENESS:
        waiting = defaultdict(list)
        for old in reversed(base):
            waiting[likeness(base[old])].append(old)
        for row in list(new):
            if alike := waiting.get(likeness(new[row])):
                pairs[row] = alike.pop()
                del new[row]
        base = {old: base[old] for alike in waiting.values() for old in reversed(alike)}
    return pairs | dict(zip(new, base, strict=True)) if len(base) == len(new) == 1 else pairs


def pair(base: Side, new: Side) -> list[int | None]:
    """For each new row, the base's row that is its counterpart."""
    olds = dict(zip(base.cases, range(len(base.cases)), strict=True))
    if len(olds) == len(base.cases) and len(set(new.cases)) == len(new.cases):
        return list(map(olds.get, new.cases))
    by_case: defaultdict[Hashable, tuple[dict[int, Place], dict[int, Place]]] = defaultdict(lambda: ({}, {}))
    for index, side in enumerate((base, new)):
        for row, (case, place) in enumerate(zip(side.cases, side.places, strict=True)):
            by_case[case][index][row] = place
    found = {row: old for sides in by_case.values() for row, old in _pair_devices(*sides).items()}
    return list(map(found.get, range(len(new.cases))))
