"""The two sides of a comparison, and which of their results belong together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .measure import Measure

BRANCH_PREFIX = "branch:"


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


#: A case's suite, benchmark, variant, params and, on a server, id.
Names = tuple[str, str, str, Mapping[str, Any], int | None]


class Observation(NamedTuple):
    case: Hashable
    names: Names
    place: Place
    conditions: Mapping[str, str]
    position: int
    status: str
    message: str | None
    measure: Measure


class Side(NamedTuple):
    #: The run document without its results.
    header: Mapping[str, Any]
    observations: Sequence[Observation]
    #: Gives the whole results of some observations, in document form.
    read: Callable[[Sequence[Observation]], Sequence[Mapping[str, Any]]]


_LIKENESS: tuple[Callable[[Place], Hashable], ...] = (
    lambda place: (place.model, place.machine, place.label),
    lambda place: (place.model, place.machine),
    lambda place: place.model,
)


def _pair_devices(base: list[Observation], new: list[Observation]) -> list[tuple[Observation, Observation]]:
    """For one case on several devices: the most alike first, and at last the only two that are left."""
    pairs = []
    for likeness in _LIKENESS:
        waiting = defaultdict(list)
        for old in reversed(base):
            waiting[likeness(old.place)].append(old)
        left = []
        for ours in new:
            if alike := waiting.get(likeness(ours.place)):
                pairs.append((alike.pop(), ours))
            else:
                left.append(ours)
        base, new = [old for alike in waiting.values() for old in reversed(alike)], left
    return [*pairs, (base[0], new[0])] if len(base) == len(new) == 1 else pairs


def pair(base: Sequence[Observation], new: Sequence[Observation]) -> list[Observation | None]:
    """The base's counterpart of each new observation."""
    olds, news = {old.case: old for old in base}, {ours.case for ours in new}
    if len(olds) == len(base) and len(news) == len(new):
        return [olds.get(ours.case) for ours in new]
    by_case: defaultdict[Hashable, tuple[list[Observation], list[Observation]]] = defaultdict(
        lambda: ([], [])
    )
    for index, side in enumerate((base, new)):
        for observation in side:
            by_case[observation.case][index].append(observation)
    found = {id(ours): old for sides in by_case.values() for old, ours in _pair_devices(*sides)}
    return [found.get(id(ours)) for ours in new]
