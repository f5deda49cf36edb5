"""GPU results with their copies, set against the CPU results of the same run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from ..store import catalog
from ..store.shapes import Shape
from .axes import Axis, size_axes
from .params import by_params, constant_params, grouped, settings_of, show_params, without
from .point import Point
from .scope import MOST_POINTS, Scope

MOST_RUNS = 50
#: By a GPU point's path, the fastest CPU result of its run and case.
Cpus = dict[str, Point]


def has_transfers(shape: Shape) -> bool:
    names = set(shape.metrics)
    return "total" in names or ("time" in names and not names.isdisjoint(("h2d", "d2h")))


def total_of(point: Point) -> float | None:
    """The measured total, else the sum of the phases."""
    phases = [point.metric(name) for name in ("h2d", "time", "d2h")]
    copied = phases[1] is not None and phases.count(None) < 2
    return point.metric("total") or (sum(filter(None, phases)) if copied else None)


def _execution(point: Point) -> float | None:
    """None for a variant that overlaps its copies with its work."""
    return None if point.end_to_end else point.time


@dataclass
class Offload:
    """One GPU variant over sizes."""

    axis: Axis
    points: list[Point]
    name: str
    details: str
    cpus: Cpus

    def cpu(self, point: Point) -> Point | None:
        return self.cpus.get(point.path)

    def speedup(self, point: Point, transfers: bool) -> float | None:
        seconds = total_of(point) if transfers else _execution(point)
        return cpu.seconds / seconds if (cpu := self.cpu(point)) and seconds else None

    def break_even(self, transfers: bool) -> tuple[Point | None, bool]:
        """The first size at which the GPU wins, and whether it loses again at a larger one."""
        wins = [(p, ratio > 1) for p in self.points if (ratio := self.speedup(p, transfers)) is not None]
        first = next((index for index, (_, won) in enumerate(wins) if won), None)
        return (None, False) if first is None else (wins[first][0], not all(won for _, won in wins[first:]))

    def first_win(self, transfers: bool) -> float | str | None:
        point, _ = self.break_even(transfers)
        if point is None:
            return "never" if any(self.speedup(point, transfers) for point in self.points) else None
        return self.axis.tick(point) or "wins" if (number := self.axis.number(point)) is None else number

    @property
    def cpu_name(self) -> str:
        rivals = filter(None, map(self.cpu, self.points))
        return ", ".join(dict.fromkeys(f"{cpu.variant} on {cpu.device.name}" for cpu in rivals))


def _pairs(gpu: Sequence[Point], among: Sequence[Point]) -> Iterator[tuple[str, Point]]:
    if not (cpu := [point for point in among if point.device.is_cpu and point.time]):
        return
    for family in grouped([*gpu, *cpu], attrgetter("run.id", "benchmark")).values():
        for case in by_params(family, settings_of(family)).values():
            if rivals := [point for point in case if point.device.is_cpu]:
                fastest = min(rivals, key=attrgetter("time"))
                yield from ((point.path, fastest) for point in case if not point.device.is_cpu)


def find_cpus(scope: Scope, gpu: Sequence[Point], loaded: Sequence[Point]) -> Cpus:
    """A run's CPU results are read again, since a later run may have displaced them from those `loaded`."""
    found = dict(_pairs(gpu, loaded))
    cpus = [device.id for device in scope.library.devices.values() if device.is_cpu]
    by_run = grouped(gpu, attrgetter("run.id"))
    for run_id in catalog.runs_on(scope.library.connection, list(by_run)[:MOST_RUNS], cpus):
        selection = replace(
            scope.selection, variants=(), params={}, devices=list(map(str, cpus)), runs=[run_id]
        )
        found.update(_pairs(by_run[run_id], scope.library.points(selection, MOST_POINTS)[0]))
    return found


def find_offloads(points: Sequence[Point], cpus: Cpus) -> list[Offload]:
    """Of one benchmark, the longest sweeps first."""
    settings, constant = settings_of(points), constant_params(points)
    axis = next(iter(size_axes(points, settings)), Axis())
    found = []
    for group in grouped(
        points,
        lambda p: (
            p.device.id,
            p.variant,
            p.conditions.text,
            axis.holds(p),
            without(p, axis.names * axis.holds(p)).key,
        ),
    ).values():
        first = group[0]
        own = axis if axis.holds(first) else Axis()
        name = f"{first.variant} on {first.device.name}"
        details = show_params(without(first, {*own.names, *constant}))
        found.append(Offload(own, sorted(group, key=own.place), name, details, cpus))
    for twins in grouped(found, lambda offload: (offload.name, offload.details)).values():
        for offload in twins * (len(twins) > 1):
            offload.details = f"{offload.details} {offload.points[0].conditions.text}".strip()
    return sorted(
        found,
        key=lambda o: (
            o.points[0].device.example,
            -sum(p.path in cpus for p in o.points),
            not _execution(o.points[0]),
        ),
    )


def phases_of(point: Point) -> dict[str, float | None]:
    return {
        "h2d": point.metric("h2d"),
        "execution": _execution(point),
        "d2h": point.metric("d2h"),
    }
