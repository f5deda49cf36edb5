"""Gives each segment of a graph, in each epoch, the device and kernel with which the search ends soonest.

An epoch takes as long as the slowest device needs to compute its segments and send them, plus the longest
that a device needs to receive all the others. Every device of a plan keeps the whole state, so it receives in
every epoch. A device that works alone transfers nothing.
"""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError

MOST_DEVICES = 16
#: The subsets of the devices that are tried, where copies of one device are alike.
MOST_TEAMS = 256
#: After this long the best plan so far is returned, marked as not proven.
SOLVER_SECONDS = 5.0
#: An epoch with more possible assignments is solved to within TOLERANCE, about the noise of a timing.
MOST_EXACT_ASSIGNMENTS = 2**24
TOLERANCE = 0.005


@dataclass(frozen=True)
class Timing:
    device: str
    kernel: str
    epoch: int
    segment: int
    seconds: float
    #: Copying the segment's state from the device to the host, and back.
    send: float = 0.0
    receive: float = 0.0

    @property
    def pushes(self) -> bool:
        return "push" in self.kernel


#: In a plan, a timing's `device` is one copy of the device measured.
Assignment = Timing


@dataclass(frozen=True)
class Plan:
    #: By epoch, then segment.
    assignments: Sequence[Assignment]
    epoch_seconds: Mapping[int, float]
    proven: bool = True
    #: No plan is faster than this.
    floor: float = 0.0
    #: The time of each device that can run everything alone, with its best kernels.
    alone: Mapping[str, float] | None = None

    @property
    def seconds(self) -> float:
        return sum(self.epoch_seconds.values())

    @property
    def devices(self) -> list[str]:
        return sorted({assignment.device for assignment in self.assignments})

    @property
    def best_alone(self) -> tuple[str, float] | None:
        return min(self.alone.items(), key=lambda item: item[1]) if self.alone else None

    @property
    def verdict(self) -> str:
        if len(self.devices) == 1:
            return f"{self.best_alone[0] if self.best_alone else self.devices[0]} alone is best"
        shared = f"Sharing among {len(self.devices)} devices"
        if not self.best_alone or not self.seconds:
            return f"{shared} is best"
        device, seconds = self.best_alone
        return f"{shared} is {seconds / self.seconds:.3f}× as fast as {device} alone"


#: For each segment of an epoch, each device's fastest kernel.
_Options = Mapping[int, Mapping[str, Timing]]
#: For each epoch, the options of each direction that was measured on all its segments.
_Epochs = Mapping[int, Sequence[_Options]]


def _epoch_options(timings: Iterable[Timing]) -> _Epochs:
    """An arc from a segment that pulls to one that pushes would be missed, so an epoch has one direction."""
    segments: dict[int, set[int]] = defaultdict(set)
    fastest: dict[int, dict[bool, dict[int, dict[str, Timing]]]] = defaultdict(lambda: defaultdict(dict))
    for timing in sorted(timings, key=lambda timing: (timing.epoch, timing.segment, timing.seconds)):
        segments[timing.epoch].add(timing.segment)
        fastest[timing.epoch][timing.pushes].setdefault(timing.segment, {}).setdefault(timing.device, timing)
    return {
        epoch: [options for options in directions.values() if len(options) == len(segments[epoch])]
        for epoch, directions in fastest.items()
    }


def _receiving(options: _Options, device: str) -> list[float]:
    return [by_device[device].receive if device in by_device else 0.0 for by_device in options.values()]


def _epoch_seconds(options: _Options, team: Sequence[str], chosen: Sequence[Timing]) -> float:
    if len(team) == 1:
        return sum(timing.seconds for timing in chosen)
    busy = (
        sum(timing.seconds + timing.send for timing in chosen if timing.device == device) for device in team
    )
    receiving = (
        sum(
            cost
            for cost, timing in zip(_receiving(options, device), chosen, strict=True)
            if timing.device != device
        )
        for device in team
    )
    return max(busy) + max(receiving)


def _greedy(options: _Options, team: Sequence[str]) -> list[Timing]:
    """The longest segments first, each to the device that would end it soonest."""
    loads, chosen = dict.fromkeys(team, 0.0), {}
    offers = {
        segment: [by_device[name] for name in team if name in by_device]
        for segment, by_device in options.items()
    }
    for segment in sorted(offers, key=lambda segment: -min(timing.seconds for timing in offers[segment])):
        chosen[segment] = best = min(offers[segment], key=lambda it: loads[it.device] + it.seconds + it.send)
        loads[best.device] += best.seconds + best.send
    return [chosen[segment] for segment in options]


def _optimise(
    options: _Options, team: Sequence[str], unit: float, whole: bool, **settings: float
) -> tuple[list[Timing], Any]:
    """The choices, and SciPy's solution: a share of each, then the longest busy and receiving times.

    Times count in `unit`, which the team can reach. Only `whole` keeps segments whole.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import lil_array

    choices = [
        (row, timing)
        for row, by_device in enumerate(options.values())
        for timing in by_device.values()
        if timing.device in team and timing.seconds + timing.send <= unit
    ]
    once, limits = lil_array((len(options), len(choices) + 2)), lil_array((2 * len(team), len(choices) + 2))
    limits[: len(team), -2], limits[len(team) :, -1] = -1, -1
    shortest = np.full(len(options), np.inf)
    for column, (row, timing) in enumerate(choices):
        member = team.index(timing.device)
        once[row, column] = 1
        limits[member, column] = busy = (timing.seconds + timing.send) / unit
        limits[len(team) + member, column] = -timing.receive / unit
        shortest[row] = min(shortest[row], busy)
    ceilings = [0.0] * len(team) + [-sum(_receiving(options, device)) / unit for device in team]
    is_share = np.array([1] * len(choices) + [0, 0])
    solution = milp(
        1 - is_share,
        constraints=[LinearConstraint(once, 1, 1), LinearConstraint(limits, ub=ceilings)],
        integrality=is_share * whole,
        bounds=Bounds([0] * len(choices) + [shortest.max(), 0], np.where(is_share, 1, np.inf)),
        options=settings,
    )
    return [timing for _, timing in choices], solution


def _solve(options: _Options, team: Sequence[str], patience: float) -> tuple[list[Timing], bool]:
    """The team's best assignment for an epoch, and whether it is proven so."""
    greedy = _greedy(options, team)
    unit = _epoch_seconds(options, team, greedy)
    if len(team) == 1 or not unit:
        return greedy, True
    if patience <= 0:
        return greedy, False
    gap = TOLERANCE if len(team) ** len(options) > MOST_EXACT_ASSIGNMENTS else 0
    choices, solution = _optimise(options, team, unit, whole=True, time_limit=patience, mip_rel_gap=gap)
    if solution.x is None:
        return greedy, False
    solved = [timing for timing, share in zip(choices, solution.x, strict=False) if share > 0.5]
    return min(greedy, solved, key=lambda chosen: _epoch_seconds(options, team, chosen)), solution.success


def _feasible(directions: Sequence[_Options], team: Sequence[str]) -> list[_Options]:
    return [
        options for options in directions if all(by_device.keys() & team for by_device in options.values())
    ]


def _floor(epochs: _Epochs, team: Sequence[str]) -> float:
    """What the team would need if it could split segments: no plan of it is faster."""

    def least(options: _Options) -> float:
        unit = _epoch_seconds(options, team, _greedy(options, team))
        return unit and unit * float(_optimise(options, team, unit, whole=False)[1].fun or 0)

    return sum(
        min(map(least, _feasible(directions, team)), default=math.inf) for directions in epochs.values()
    )


def _plan_for(epochs: _Epochs, team: Sequence[str], patience: float = 0) -> Plan | None:
    deadline = time.monotonic() + patience
    assignments, seconds, proven = [], {}, True
    for done, (epoch, directions) in enumerate(epochs.items()):
        candidates = []
        for options in _feasible(directions, team):
            chosen, sure = _solve(options, team, (deadline - time.monotonic()) / min(2, len(epochs) - done))
            candidates.append((_epoch_seconds(options, team, chosen), chosen))
            proven &= sure
        if not candidates:
            return None
        seconds[epoch], chosen = min(candidates, key=lambda candidate: candidate[0])
        assignments += chosen
    return Plan(assignments, seconds, proven)


def _teams(copies: Mapping[str, Sequence[str]], receivers: set[str]) -> Iterator[list[str]]:
    """A device that receives for free can only help, so only the others are ever left out."""
    sizes = (
        range(len(names), -1, -1) if device in receivers else [len(names)] for device, names in copies.items()
    )
    for counts in itertools.product(*sizes):
        team = [name for names, count in zip(copies.values(), counts, strict=True) for name in names[:count]]
        if len(team) > 1:
            yield team


def best_plan(timings: Sequence[Timing], counts: Mapping[str, int] | None = None) -> Plan:
    """`counts` says how many of each device there are; by default one of each that was measured."""
    counts = counts or dict.fromkeys((timing.device for timing in timings), 1)
    if sum(counts.values()) > MOST_DEVICES:
        raise InputError(f"a plan has at most {MOST_DEVICES} devices, not {sum(counts.values())}")
    copies = {
        device: [device] if count == 1 else [f"{device} #{index + 1}" for index in range(count)]
        for device, count in counts.items()
    }
    epochs = _epoch_options(
        replace(timing, device=name)
        for timing in timings
        for name in copies.get(timing.device, [timing.device])
    )
    teams = list(
        itertools.islice(_teams(copies, {it.device for it in timings if it.receive}), MOST_TEAMS + 1)
    )
    if len(teams) > MOST_TEAMS:
        raise InputError(f"these devices can be combined in more than {MOST_TEAMS} ways: choose fewer kinds")
    singles = {device: plan for device, names in copies.items() if (plan := _plan_for(epochs, names[:1]))}
    plans, floors = list(singles.values()), sorted((_floor(epochs, team), team) for team in teams)
    deadline = time.monotonic() + SOLVER_SECONDS
    for floor, team in floors:
        hopeful = floor < min((plan.seconds for plan in plans), default=math.inf)
        if hopeful and (plan := _plan_for(epochs, team, (deadline - time.monotonic()) / min(2, len(teams)))):
            plans.append(plan)
    if not plans:
        raise InputError(f"some segments were not measured on {' or '.join(counts)}")
    return replace(
        min(plans, key=lambda plan: plan.seconds),
        proven=all(plan.proven for plan in plans),
        floor=min([plan.seconds for plan in plans] + [floor for floor, _ in floors]),
        alone={device: plan.seconds for device, plan in singles.items()},
    )
