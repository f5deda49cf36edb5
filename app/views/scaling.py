"""Does it scale, and which stage is slow?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from warpboard.units import format_quantity, format_ratio, format_share, scale_for

from ..store.points import Point
from ..tabular import Column, Table
from .axes import RESOURCE, Axis, grouped, is_number, show_params, without
from .charts import Chart, label, translucent
from .colours import NEUTRAL, PALETTE, nth_colour
from .lines import Line, describe, source_of
from .measures import TIME, Measure
from .plot import MOST_LINES, Plot
from .ranking import conditions_of
from .results_table import status_stats
from .scope import Scope
from .view import Stat, View, counted, joined, listed

#: A stage is saturated once it is this close to its best speed.
SATURATED = 0.9
#: A stage that gains less than this from all its settings does not scale.
LEAST_GAIN = 1.2


@dataclass
class Stage:
    """One benchmark over the resource. Speed counts the work, which may grow with it."""

    name: str
    resource: str
    results: list[Point]

    @cached_property
    def points(self) -> list[Point]:
        timed = sorted((point for point in self.results if point["time"]), key=self.amount)
        kind = next((k for k in timed[0]["rates"] if all(point["rates"].get(k) for point in timed)), None)
        speeds = [point["rates"][kind] if kind else 1 / point["time"] for point in timed]
        return [
            point
            | {
                "gain": speed / speeds[0],
                "efficiency": speed / speeds[0] * self.amount(timed[0]) / self.amount(point),
            }
            for point, speed in zip(timed, speeds, strict=True)
        ]

    def amount(self, point: Point) -> float:
        amount: float = point["params"][self.resource]
        return amount

    @cached_property
    def best(self) -> Point:
        return max(self.points, key=lambda point: point["gain"])

    @property
    def saturation(self) -> Point:
        enough = SATURATED * self.best["gain"]
        return next(point for point in self.points if point["gain"] >= enough)

    @property
    def verdict(self) -> str:
        if len(self.points) < 2:
            return "one setting"
        if self.best["gain"] < LEAST_GAIN:
            return "does not scale"
        return "still scaling" if self.saturation is self.points[-1] else "saturates"


@dataclass
class Setup:
    """A variant on a device with its other params fixed, and the stages that were swept in that way."""

    name: str
    resource: str
    stages: list[Stage]
    results: list[Point]

    @property
    def total(self) -> float:
        return float(sum(stage.best["time"] for stage in self.stages))


def _resources(params: Mapping[str, object]) -> list[str]:
    return [name for name, value in params.items() if RESOURCE.fullmatch(name) and _positive(value)]


def _positive(value: object) -> bool:
    return is_number(value) and value > 0  # type: ignore[operator]


def _setups(points: Sequence[Point]) -> dict[str, Setup]:
    """By name. The user's own come first, then GPUs, then those with most results."""
    sweeps = grouped(
        ((point, resource) for point in points for resource in _resources(point["params"])),
        lambda pair: (
            pair[0]["device_id"],
            pair[0]["variant"],
            conditions_of(pair[0]),
            pair[1],
            without(pair[0], [pair[1]]).key,
        ),
    )
    found: dict[str, Setup] = {}
    for pairs in sorted(
        sweeps.values(), key=lambda p: (p[0][0]["example"], p[0][0]["device_kind"] == "cpu", -len(p))
    ):
        first, resource = pairs[0]
        in_order = sorted((point for point, _ in pairs), key=lambda point: point["position"])
        stages = [
            Stage(name, resource, results)
            for name, results in grouped(in_order, lambda point: point["benchmark"]).items()
            if any(point["time"] for point in results)
        ]
        fixed = show_params(without(first, [resource]))
        name = joined(f"{first['variant']} on {first['device_name']}", f"by {resource}", fixed)
        name += f" {conditions_of(first)}" * (name in found)
        if any(len(stage.points) > 1 for stage in stages):
            found[name] = Setup(name, resource, stages, in_order)
    return found


def _stack(setup: Setup) -> Chart:
    divisor, axis = TIME.axis([setup.total], "linear")
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(stage.name),
            "x": [stage.best["time"] / divisor],
            "y": [0],
            "marker": {
                "color": translucent(nth_colour(index), 0.5),
                "line": {"color": nth_colour(index), "width": 1},
            },
            "text": [f"<b>{label(stage.name)}</b><br>{format_quantity(stage.best['time'], 's')}"],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "customdata": [stage.best["path"]],
            "hovertext": [
                describe(stage.best, f"{format_share(stage.best['time'] / setup.total)} of the total")
            ],
            "hoverinfo": "text",
        }
        for index, stage in enumerate(setup.stages)
    ]
    layout = {
        "barmode": "stack",
        "bargap": 0.1,
        "uniformtext": {"mode": "hide", "minsize": 10},
        "xaxis": axis | {"range": [0, setup.total / divisor], "showgrid": False, "showline": False},
        "yaxis": {"visible": False, "fixedrange": True},
    }
    return Chart(f"Stages at their best {setup.resource}", traces, layout, setup.name, 120, wide=True)


def _curves(setup: Setup) -> Iterator[Chart]:
    lines = [
        Line(
            stage.name,
            nth_colour(index),
            stage.points + [p for p in stage.results if p["status"] != "ok"],
            index // len(PALETTE),
        )
        for index, stage in enumerate(setup.stages)
    ]
    axis = Axis((setup.resource,))
    gain = Measure("Speed-up", "×", lambda point: point.get("gain"), -1)
    chart = Plot(axis, gain, "log", "log").chart("Speed-up", lines, f"Over the smallest {setup.resource}")
    least = min(stage.amount(stage.points[0]) for stage in setup.stages)
    reach = min(
        max(stage.amount(stage.points[-1]) for stage in setup.stages) / least,
        2 * max(s.best["gain"] for s in setup.stages),
    )
    ideal = {
        "name": "ideal",
        "mode": "lines",
        "x": [least, least * reach],
        "y": [1, reach],
        "hoverinfo": "skip",
    }
    chart.data.append(ideal | {"line": {"color": NEUTRAL, "width": 1, "dash": "dot"}})
    yield chart
    efficiency = Measure("Efficiency", "%", lambda point: point.get("efficiency"), -1)
    yield Plot(axis, efficiency, "log", "linear").chart(
        "Efficiency", lines, "Speed-up as a share of the ideal"
    )
    yield replace(Plot(axis, TIME, "log", "log").chart(f"Time by {setup.resource}", lines), wide=True)


def _stats(setup: Setup) -> Iterator[Stat]:
    slowest = max(setup.stages, key=lambda stage: stage.best["time"])
    if len(setup.stages) > 1:
        divisor, unit = scale_for(setup.total, "s")
        yield Stat(
            "Total at the best settings",
            f"{setup.total / divisor:.4g} {unit}",
            counted(len(setup.stages), "stage"),
        )
        yield Stat(
            "Slowest stage", slowest.name, f"{format_share(slowest.best['time'] / setup.total)} of the total"
        )
    flat = [stage.name for stage in setup.stages if stage.verdict == "does not scale"]
    detail = f"gains less than {LEAST_GAIN}× from any {setup.resource}"
    yield Stat("Does not scale", listed(flat, 2), detail, "bad") if flat else Stat("Does not scale", "none")
    best = max(setup.stages, key=lambda stage: stage.best["gain"])
    yield Stat(
        "Scales best",
        best.name,
        f"{format_ratio(best.best['gain'])} at {setup.resource}={best.amount(best.best)}",
    )


def _stages_table(setup: Setup) -> Table:
    total = setup.total
    rows = [
        {
            "stage": stage.name,
            "path": (best := stage.best)["path"],
            "verdict": stage.verdict,
            "best_setting": stage.amount(best),
            "time": best["time"],
            "share": best["time"] / total,
            "speedup": best["gain"],
            "saturation": stage.amount(stage.saturation),
            "efficiency": stage.saturation["efficiency"],
            "source": source_of(best),
        }
        for stage in setup.stages
    ]
    columns = [
        Column("stage", "Stage", link="path"),
        Column("verdict", "Verdict"),
        Column("best_setting", f"Best {setup.resource}", "number"),
        Column("time", "Time there", "quantity", "s"),
        Column("share", "Of the total", "share", heat="share"),
        Column("speedup", "Speed-up", "ratio"),
        Column("saturation", "Saturates at", "number"),
        Column("efficiency", "Efficiency there", "share"),
        Column("source", "Source"),
    ]
    subtitle = (
        f"A stage saturates at the smallest {setup.resource} that gives {SATURATED:.0%} of its best speed."
    )
    return Table("stages", "Stages", columns, rows, subtitle)


def _setups_table(scope: Scope, setups: Sequence[Setup]) -> Table:
    rows = [
        {
            "sweep": setup.name,
            "path": scope.link("/scaling", suite=list(scope.selection.suites), sweep=setup.name),
            "stages": len(setup.stages),
            "total": setup.total,
            "not_scaling": listed(stage.name for stage in setup.stages if stage.verdict == "does not scale"),
        }
        for setup in setups
    ]
    columns = [
        Column("sweep", "Sweep", "prose", link="path"),
        Column("stages", "Stages", "number"),
        Column("total", "Total at the best settings", "quantity", "s"),
        Column("not_scaling", "Does not scale"),
    ]
    return Table("sweeps", "Sweeps of the suite", columns, rows, page_length=15)


def scaling(scope: Scope) -> View:
    view = scope.view
    suitable = scope.suitable(
        lambda shape: any(map(RESOURCE.fullmatch, shape.params)), "grid size or threads"
    )
    setups = {}
    if suitable:
        stages = Counter(item["suite"] for item in suitable)
        suite = scope.pick_suite(suitable, key=lambda item: stages[item["suite"]])
        swept = [item["benchmark"] for item in suitable if item["suite"] == suite]
        scope.selection = replace(scope.selection, benchmarks=swept)
        setups = _setups(scope.admitted(scope.load()))
    if not setups:
        text = "Nothing here was measured at several values of a param such as grid_size or threads. Try:"
        return scope.nothing(text, "warpboard run octree")
    setup = setups[scope.choices.one("sweep", "Sweep", {name: name for name in setups})]
    if 1 < len(setup.stages) <= MOST_LINES:
        view.charts.append(_stack(setup))
    view.charts += _curves(setup)
    view.stats += [*_stats(setup), *status_stats(setup.results)]
    view.tables += [_stages_table(setup), *[_setups_table(scope, list(setups.values()))] * (len(setups) > 1)]
    return scope.finish(setup.results)
