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
from typing import Any, NamedTuple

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


class _Solution(NamedTuple):
    #: The timings that have the larger share of their segment; none if time ran out before any was found.
    chosen: list[Timing]
    seconds: float
    proven: bool


def _optimise(
    options: _Options, team: Sequence[str], unit: float, whole: bool, **settings: float
) -> _Solution:
    """Share out each segment so that the longest busy time plus the longest receiving time is least.

    The solver counts times in `unit`, which the team can reach. Only `whole` keeps segments whole.
    """
    from highspy import Highs, HighsModelStatus, HighsVarType, SolutionStatus

    offers = [
        [it for it in by_device.values() if it.device in team and it.seconds + it.send <= unit]
        for by_device in options.values()
    ]
    solver: Any = Highs()  # type: ignore[no-untyped-call]
    for name, value in {"output_flag": False, **settings}.items():
        solver.setOptionValue(name, value)
    # The rows: each device's busy time, each device's receiving time, then each segment's shares.
    size = len(team)
    for ceiling in [0.0] * size + [-sum(_receiving(options, device)) / unit for device in team]:
        solver.addRow(-math.inf, ceiling, 0, [], [])
    for row, timings in enumerate(offers, 2 * size):
        solver.addRow(1, 1, 0, [], [])
        for timing in timings:
            member = team.index(timing.device)
            costs = [(timing.seconds + timing.send) / unit, -timing.receive / unit, 1]
            solver.addCol(0, 0, 1, 3, [member, size + member, row], costs)
    choices = list(itertools.chain(*offers))
    for column in range(len(choices)) if whole else ():
        solver.changeColIntegrality(column, HighsVarType.kInteger)
    longest = max(min(it.seconds + it.send for it in timings) for timings in offers) / unit
    for least, rows in ((longest, range(size)), (0, range(size, 2 * size))):
        solver.addCol(1, least, math.inf, size, rows, [-1] * size)
    solver.run()
    if solver.getInfo().primal_solution_status != SolutionStatus.kSolutionStatusFeasible:
        return _Solution([], 0, proven=False)
    shares = solver.getSolution().col_value
    return _Solution(
        [timing for timing, share in zip(choices, shares, strict=False) if share > 0.5],
        unit * solver.getObjectiveValue(),
        solver.getModelStatus() == HighsModelStatus.kOptimal,
    )


def _solve(options: _Options, team: Sequence[str], patience: float) -> tuple[list[Timing], bool]:
    """The team's best assignment for an epoch, and whether it is proven so."""
    greedy = _greedy(options, team)
    unit = _epoch_seconds(options, team, greedy)
    if len(team) == 1 or not unit:
        return greedy, True
    if patience <= 0:
        return greedy, False
    gap = TOLERANCE if len(team) ** len(options) > MOST_EXACT_ASSIGNMENTS else 0.0
    solved, _, proven = _optimise(options, team, unit, whole=True, time_limit=patience, mip_rel_gap=gap)
    return min(greedy, solved or greedy, key=lambda chosen: _epoch_seconds(options, team, chosen)), proven


def _feasible(directions: Sequence[_Options], team: Sequence[str]) -> list[_Options]:
    return [
        options for options in directions if all(by_device.keys() & team for by_device in options.values())
    ]


def _floor(epochs: _Epochs, team: Sequence[str]) -> float:
    """What the team would need if it could split segments: no plan of it is faster."""

    def least(options: _Options) -> float:
        unit = _epoch_seconds(options, team, _greedy(options, team))
        return unit and _optimise(options, team, unit, whole=False).seconds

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
