"""GPU results with their copies, set against the CPU results of the same run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from warpboard.units import metric_value

from ..store import catalog
from ..store.points import Point
from ..store.shapes import Shape
from .axes import Axis, by_params, constant_params, grouped, settings_of, show_params, size_axes, without
from .ranking import conditions_of
from .scope import MOST_POINTS, Scope

MOST_RUNS = 50


def has_transfers(shape: Shape) -> bool:
    names = set(shape.metrics)
    return "total" in names or ("time" in names and not names.isdisjoint(("h2d", "d2h")))


def total_of(result: Point) -> float | None:
    """The measured total, else the sum of the phases."""
    phases = [metric_value(result, name) for name in ("h2d", "time", "d2h")]
    copied = phases[1] is not None and phases.count(None) < 2
    return metric_value(result, "total") or (sum(filter(None, phases)) if copied else None)


def _execution(point: Point) -> float | None:
    """None for a variant that overlaps its copies with its work."""
    return None if (point.get("protocol") or {}).get("end_to_end") else point["time"]


@dataclass
class Offload:
    """One GPU variant over sizes. A point's `cpu` is the fastest CPU result of its run and case."""

    axis: Axis
    points: list[Point]
    name: str
    details: str

    def speedup(self, point: Point, transfers: bool) -> float | None:
        seconds = total_of(point) if transfers else _execution(point)
        return point["cpu"]["time"] / seconds if point["cpu"] and seconds else None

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
        rivals = (point["cpu"] for point in self.points if point["cpu"])
        return ", ".join(dict.fromkeys(f"{cpu['variant']} on {cpu['device_name']}" for cpu in rivals))


def pair_with_cpu(scope: Scope, gpu: Sequence[Point], loaded: Sequence[Point]) -> list[Point]:
    """Copies with their `cpu`. A run's CPU results are read again: a later run may displace them."""

    def pair(points: Sequence[Point], among: Sequence[Point]) -> None:
        cpu = [point for point in among if point["device_kind"] == "cpu" and point["time"]]
        for family in grouped([*points, *cpu] if cpu else (), itemgetter("run_id", "benchmark")).values():
            for case in by_params(family, settings_of(family)).values():
                rivals = [point for point in case if point["device_kind"] == "cpu"]
                fastest = min(rivals, key=itemgetter("time"), default=None)
                for point in case:
                    if point["device_kind"] != "cpu":
                        point["cpu"] = fastest

    gpu = [point | {"cpu": None} for point in gpu]
    pair(gpu, loaded)
    cpus = [key for key, device in scope.library.devices.items() if device["kind"] == "cpu"]
    by_run = grouped(gpu, lambda point: point["run_id"])
    with_cpu = catalog.runs_on(scope.library.connection, list(by_run)[:MOST_RUNS], cpus)
    for run_id in with_cpu:
        selection = replace(
            scope.selection, variants=(), params={}, devices=list(map(str, cpus)), runs=[run_id]
        )
        pair(by_run[run_id], scope.library.points(selection, MOST_POINTS)[0])
    return gpu


def find_offloads(points: Sequence[Point]) -> list[Offload]:
    """Of one benchmark, the longest sweeps first."""
    settings, constant = settings_of(points), constant_params(points)
    axis = next(iter(size_axes(points, settings)), Axis())
    found = []
    for group in grouped(
        points,
        lambda p: (
            p["device_id"],
            p["variant"],
            conditions_of(p),
            axis.holds(p),
            without(p, axis.names * axis.holds(p)).key,
        ),
    ).values():
        first = group[0]
        own = axis if axis.holds(first) else Axis()
        name = f"{first['variant']} on {first['device_name']}"
        details = show_params(without(first, {*own.names, *constant}))
        found.append(Offload(own, sorted(group, key=own.place), name, details))
    for twins in grouped(found, lambda offload: (offload.name, offload.details)).values():
        for offload in twins * (len(twins) > 1):
            offload.details = f"{offload.details} {conditions_of(offload.points[0])}".strip()
    return sorted(
        found,
        key=lambda o: (
            o.points[0]["example"],
            -sum(bool(p["cpu"]) for p in o.points),
            not _execution(o.points[0]),
        ),
    )


def phases_of(point: Point) -> dict[str, float | None]:
    return {
        "h2d": metric_value(point, "h2d"),
        "execution": _execution(point),
        "d2h": metric_value(point, "d2h"),
    }
