"""Which variant is fastest at a case, and whether its lead is more than noise."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from statistics import geometric_mean

from warpboard.baseline import baseline_speedups
from warpboard.units import metric_value

from ..store.points import CaseParams, Point
from .axes import by_params, grouped, without

#: Medians move by about this much between runs, however tight one run's samples are.
LEAST_NOISE = 0.02
_CONDITIONS = {"timer": "{} timer", "cache": "{} cache", "clocks": "clocks {}"}


def conditions_of(point: Point, names: tuple[str, ...] = tuple(_CONDITIONS)) -> str:
    return _show_conditions(names, *point.get("conditions", {}).items())


@lru_cache(maxsize=256)
def _show_conditions(names: tuple[str, ...], *stated: tuple[str, str]) -> str:
    known = dict(stated)
    return ", ".join(_CONDITIONS[name].format(known[name]) for name in names if name in known)


def differing_conditions(points: Sequence[Point]) -> tuple[str, ...]:
    stated = [group[0].get("conditions", {}) for group in grouped(points, conditions_of).values()]
    return tuple(name for name in _CONDITIONS if len({known.get(name) for known in stated}) > 1)


def by_conditions(points: Iterable[Point]) -> dict[str, list[Point]]:
    """One device's points in groups that may be ranked together, the largest first.

    A call that forced the wall clock on itself joins the rivals of its run, which then have a wall time too.
    """
    groups = grouped(points, conditions_of)

    def apart_from_timer(point: Point) -> object:
        known = point.get("conditions") or {}
        return point["run_id"], known.get("cache"), known.get("clocks")

    walled = [name for name, group in groups.items() if group[0].get("conditions", {}).get("timer") == "wall"]
    if walled:
        hosts = {apart_from_timer(p): name for name in groups if name not in walled for p in groups[name]}
        for name in walled:
            for point in groups.pop(name):
                groups.setdefault(hosts.get(apart_from_timer(point), name), []).append(point)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def _spread(point: Point) -> float:
    return (point["time_high"] - point["time_low"]) / point["time"] / 2 if point["time_low"] else 0.0


@dataclass(frozen=True)
class Contest:
    """One case: each variant at its best setting with its seconds, the fastest first."""

    params: CaseParams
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
    found = []
    for rivals in by_params((point for point in points if metric_value(point, metric)), settings).values():
        walled = metric == "time" and all(metric_value(point, "wall") for point in rivals)
        clock = "wall" if walled else metric
        ranked = sorted([(point["metrics"][clock]["value"], point) for point in rivals], key=itemgetter(0))
        best: dict[str, tuple[float, Point]] = {}
        for entry in ranked:
            best.setdefault(entry[1]["variant"], entry)
        found.append(Contest(without(rivals[0], settings), list(best.values())))
    return found


def with_speedups(points: Sequence[Point]) -> list[Point]:
    """Copies that have their `speedup` over the baseline. Baselines are sought among the points."""
    if not any("baseline" in point for point in points):
        return list(points)
    return [
        {**point, "speedup": ratio} for point, ratio in zip(points, baseline_speedups(points), strict=True)
    ]


def mean_ratio(ratios: Sequence[float]) -> float | None:
    return geometric_mean(ratios) if ratios else None
