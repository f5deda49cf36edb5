"""Which variant is fastest at a case, and whether its lead is more than noise."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from warpboard.params import Params, params_key
from warpboard.units import metric_value

from ..store.points import Point
from .axes import grouped, without

#: Medians move by about this much between runs, however tight one run's samples are.
LEAST_NOISE = 0.02
_CONDITIONS = {"timer": "{} timer", "cache": "{} cache", "clocks": "clocks {}"}


def conditions_of(point: Point, names: Iterable[str] = _CONDITIONS) -> str:
    known = point.get("conditions") or {}
    return ", ".join(_CONDITIONS[name].format(known[name]) for name in names if name in known)


def differing_conditions(points: Sequence[Point]) -> list[str]:
    return [name for name in _CONDITIONS if len({p.get("conditions", {}).get(name) for p in points}) > 1]


def by_conditions(points: Iterable[Point]) -> dict[str, list[Point]]:
    """One device's points in groups that may be ranked together, the largest first.

    A call that forced the wall clock on itself joins the rivals of its run, which then have a wall time too.
    """
    groups = grouped(points, conditions_of)

    def apart_from_timer(point: Point) -> object:
        known = point.get("conditions") or {}
        return point["run_id"], known.get("cache"), known.get("clocks")

    walled = [name for name, group in groups.items() if group[0].get("conditions", {}).get("timer") == "wall"]
    hosts = {apart_from_timer(p): name for name, group in groups.items() if name not in walled for p in group}
    for name in walled:
        for point in groups.pop(name):
            groups.setdefault(hosts.get(apart_from_timer(point), name), []).append(point)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def _spread(point: Point) -> float:
    return (point["time_high"] - point["time_low"]) / point["time"] / 2 if point["time_low"] else 0.0


@dataclass(frozen=True)
class Contest:
    """One case: each variant at its best setting with its seconds, the fastest first."""

    params: Params
    ranked: list[tuple[float, Point]]

    @property
    def winner(self) -> Point:
        return self.ranked[0][1]

    @property
    def margin(self) -> float | None:
        """How much longer the runner-up takes."""
        return self.ranked[1][0] / self.ranked[0][0] - 1 if len(self.ranked) > 1 else None

    @property
    def leaders(self) -> list[Point]:
        """The winner, and those that tie with it."""
        best, spread = self.ranked[0][0], _spread(self.winner)
        return [
            point
            for seconds, point in self.ranked
            if seconds / best - 1 <= max(LEAST_NOISE, spread + _spread(point))
        ]


def contests(points: Iterable[Point], settings: Collection[str], metric: str = "time") -> list[Contest]:
    """The points are of one benchmark, device and group of conditions."""
    timed = (point for point in points if metric_value(point, metric))
    found = []
    for rivals in grouped(timed, lambda point: params_key(without(point, settings))).values():
        clock = "wall" if metric == "time" and all(metric_value(p, "wall") for p in rivals) else metric
        best: dict[str, tuple[float, Point]] = {}
        for point in sorted(rivals, key=lambda point: point["metrics"][clock]["value"]):
            best.setdefault(point["variant"], (point["metrics"][clock]["value"], point))
        found.append(Contest(without(rivals[0], settings), list(best.values())))
    return found


def mean_ratio(ratios: Sequence[float]) -> float | None:
    return geometric_mean(ratios) if ratios else None
