"""Which variant is fastest at a case, and whether its lead is more than noise."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import attrgetter, itemgetter, methodcaller

from .params import by_params, grouped, without
from .point import CaseParams, Point

#: Medians move by about this much between runs, however tight one run's samples are.
LEAST_NOISE = 0.02


def by_conditions(points: Iterable[Point]) -> dict[str, list[Point]]:
    """One device's points in groups that may be ranked together, the largest first.

    A call that forced the wall clock on itself joins the rivals of its run, which then have a wall time too.
    Skips and failures that state no conditions join the largest group.
    """
    groups = grouped(points, attrgetter("conditions.text"))

    def apart_from_timer(point: Point) -> object:
        return point.run.id, point.conditions.get("cache"), point.conditions.get("clocks")

    walled = [name for name, group in groups.items() if group[0].conditions.get("timer") == "wall"]
    if walled:
        hosts = {apart_from_timer(p): name for name in groups if name not in walled for p in groups[name]}
        for name in walled:
            for point in groups.pop(name):
                groups.setdefault(hosts.get(apart_from_timer(point), name), []).append(point)
    unmeasured = (
        groups.pop("")
        if len(groups) > 1 and "" in groups and all(point.status != "ok" for point in groups[""])
        else []
    )
    ordered = sorted(groups.items(), key=lambda item: -sum(point.status == "ok" for point in item[1]))
    for _, largest in ordered[:1]:
        largest += unmeasured
    return dict(ordered)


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
        best, spread = self.ranked[0][0], self.winner.spread or 0
        return [
            point
            for seconds, point in self.ranked
            if seconds / best - 1 <= max(LEAST_NOISE, (spread + (point.spread or 0)) / 2)
        ]


def contests(points: Iterable[Point], settings: Collection[str], metric: str = "time") -> list[Contest]:
    """The points are of one benchmark, device and group of conditions."""
    found = []
    timed = filter(attrgetter("time") if metric == "time" else methodcaller("metric", metric), points)
    for rivals in by_params(timed, settings).values():
        walled = metric == "time" and all(point.metric("wall") for point in rivals)
        clock = "wall" if walled else metric
        seconds = (
            [p.seconds for p in rivals] if clock == "time" else [p.metrics[clock]["value"] for p in rivals]
        )
        best: dict[str, tuple[float, Point]] = {}
        for entry in sorted(zip(seconds, rivals, strict=True), key=itemgetter(0)):
            best.setdefault(entry[1].variant, entry)
        found.append(Contest(without(rivals[0], settings), list(best.values())))
    return found
