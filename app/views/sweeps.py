"""Stages that were measured over the values of a resource, such as a grid size."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, cast

from ..store.shapes import Shape
from .params import RESOURCE, distinct_params, grouped, is_number, show_params, without
from .point import CaseParams, Device, Point
from .view import joined

#: A stage is saturated once it is this close to its best speed.
SATURATED = 0.9
#: A stage that gains less than this from all its settings does not scale.
LEAST_GAIN = 1.2
DOES_NOT_SCALE = "does not scale"
#: Benchmarks that time all the stages together, and so must not be added to them.
WHOLE = re.compile(r"build|whole|total|all|pipeline|e2e|end_?to_?end", re.IGNORECASE)


@dataclass
class Stage:
    """One benchmark over the resource. Speed counts the work, which may grow with it."""

    name: str
    resource: str
    results: list[Point]

    def amount(self, point: Point) -> float:
        return cast(float, point.params[self.resource])

    @cached_property
    def timed(self) -> list[Point]:
        """From the smallest amount up."""
        return sorted((point for point in self.results if point.time), key=self.amount)

    @cached_property
    def gains(self) -> dict[str, float]:
        """Each timed point's speed over the first one's, by its path."""
        timed = self.timed
        kind = next((k for k in timed[0].rates if all(point.rates.get(k) for point in timed)), None)
        speeds = [point.rates[kind] if kind else 1 / point.seconds for point in timed]
        return {point.path: speed / speeds[0] for point, speed in zip(timed, speeds, strict=True)}

    def gain(self, point: Point) -> float:
        return self.gains[point.path]

    def efficiency(self, point: Point) -> float:
        return self.gain(point) * self.amount(self.timed[0]) / self.amount(point)

    @cached_property
    def best(self) -> Point:
        return max(self.timed, key=self.gain)

    @property
    def saturation(self) -> Point:
        enough = SATURATED * self.gain(self.best)
        return next(point for point in self.timed if self.gain(point) >= enough)

    @property
    def verdict(self) -> str:
        if len(self.timed) < 2:
            return "one setting"
        if self.gain(self.best) < LEAST_GAIN:
            return DOES_NOT_SCALE
        return "still scaling" if self.saturation is self.timed[-1] else "saturates"


@dataclass
class Sweep:
    """A variant on a device at one `problem`, which is its other params, and the stages swept in that way."""

    resource: str
    problem: CaseParams
    results: list[Point]
    #: The benchmark, if it is the whole and not a stage.
    whole: str
    #: Tells it from others of the same variant, device and params.
    conditions: str = ""

    @property
    def device(self) -> Device:
        return self.results[0].device

    @property
    def who(self) -> str:
        return f"{self.whole} {self.results[0].variant} on {self.device.name}".lstrip()

    @property
    def name(self) -> str:
        return (
            f"{joined(self.who, f'by {self.resource}', show_params(self.problem))} {self.conditions}".strip()
        )

    @property
    def label(self) -> str:
        """Among sweeps of the same problem."""
        return joined(self.who, f"by {self.resource}", self.conditions)

    @cached_property
    def stages(self) -> dict[str, Stage]:
        """In the order in which they ran."""
        in_order = sorted(self.results, key=attrgetter("position"))
        return {
            name: Stage(name, self.resource, results)
            for name, results in grouped(in_order, attrgetter("benchmark")).items()
            if any(point.time for point in results)
        }

    @property
    def total(self) -> float:
        return sum(stage.best.seconds for stage in self.stages.values())

    @property
    def not_scaling(self) -> list[str]:
        return [name for name, stage in self.stages.items() if stage.verdict == DOES_NOT_SCALE]


def has_resource(shape: Shape) -> bool:
    return any(map(RESOURCE.fullmatch, shape.params))


def _resources(params: CaseParams) -> list[str]:
    return [n for n, value in params.items() if RESOURCE.fullmatch(n) and is_number(value) and value > 0]


def find_sweeps(points: Sequence[Point]) -> dict[str, Sweep]:
    """By name. The user's own come first, then GPUs, then problems of many sweeps, then the most results."""
    resources = {id(params): _resources(params) for params in distinct_params(points)}
    benchmarks = {point.benchmark for point in points}
    wholes = {name: name for name in benchmarks if WHOLE.fullmatch(name) and len(benchmarks) > 2}
    groups: defaultdict[tuple[Any, ...], list[Point]] = defaultdict(list)
    for point in points:
        for resource in resources[id(point.params)]:
            who = (point.device.id, point.variant, point.conditions.text)
            groups[resource, wholes.get(point.benchmark, ""), without(point, [resource]).key, who].append(
                point
            )
    sweeps = [
        Sweep(resource, without(own[0], [resource]), own, whole)
        for (resource, whole, *_), own in groups.items()
    ]
    company = Counter((sweep.whole, sweep.problem.key) for sweep in sweeps)

    def rank(sweep: Sweep) -> tuple[int, ...]:
        return (
            sweep.device.example,
            sweep.device.is_cpu,
            -company[sweep.whole, sweep.problem.key],
            -len(sweep.results),
        )

    found: dict[str, Sweep] = {}
    for sweep in sorted(sweeps, key=rank):
        if any(len(stage.timed) > 1 for stage in sweep.stages.values()):
            sweep.conditions = sweep.results[0].conditions.text if sweep.name in found else ""
            found[sweep.name] = sweep
    return found
