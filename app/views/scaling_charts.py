"""One sweep's curves, and several sweeps of one problem stage by stage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from warpboard.params import Value, value_key
from warpboard.units import format_quantity, format_share

from .axes import Axis
from .charts import Chart, label, row_axis, translucent
from .colours import NEUTRAL, PALETTE, nth_colour
from .lines import Line, describe
from .measures import TIME, Measure
from .params import show_params
from .plot import Plot
from .point import Point
from .sweeps import Stage, Sweep
from .view import joined


class _Resources(Axis):
    """A GPU's blocks and a CPU's threads on one axis. Each point has one of the names."""

    @property
    def title(self) -> str:
        return " or ".join(self.names)

    def number(self, point: Point) -> float:
        return cast(float, next(point.params[name] for name in self.names if name in point.params))

    def place(self, point: Point) -> tuple[tuple[int, Value], ...]:
        return (value_key(self.number(point)),)


def stage_names(sweeps: Sequence[Sweep]) -> list[str]:
    return list(dict.fromkeys(name for sweep in sweeps for name in sweep.stages))


def stack(sweeps: Sequence[Sweep]) -> Chart:
    """Totals may lie decades apart, so each bar has its own scale."""
    names, totals = stage_names(sweeps), [sweep.total for sweep in sweeps]
    traces = []
    for index, name in enumerate(names):
        best = {row: sweep.stages[name].best for row, sweep in enumerate(sweeps) if name in sweep.stages}
        shares = [point.seconds / totals[row] for row, point in best.items()]
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": label(name),
                "x": shares,
                "y": list(best),
                "marker": {
                    "color": translucent(nth_colour(index), 0.5),
                    "line": {"color": nth_colour(index), "width": 1},
                },
                "text": [f"<b>{label(name)}</b><br>{format_quantity(p.time, 's')}" for p in best.values()],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "customdata": [point.path for point in best.values()],
                "hovertext": [
                    describe(point, f"{format_share(share)} of the total")
                    for point, share in zip(best.values(), shares, strict=True)
                ],
                "hoverinfo": "text",
            }
        )
    ticks = []
    for sweep, total in zip(sweeps, totals, strict=True):
        lacking = len(sweep.stages) < len(names) and f"{len(sweep.stages)} of {len(names)} stages"
        ticks.append(f"{label(sweep.who, 36)}<br><b>{joined(format_quantity(total, 's'), lacking)}</b>")
    layout = {
        "barmode": "stack",
        "bargap": 0.15,
        "uniformtext": {"mode": "hide", "minsize": 10},
        "xaxis": {"visible": False, "range": [0, 1], "fixedrange": True},
        "yaxis": row_axis(ticks) | {"ticktext": ticks},
    }
    subtitle = joined(
        show_params(sweeps[0].problem), len(sweeps) > 1 and "Each bar is scaled to its own total"
    )
    return Chart("Stages at their best settings", traces, layout, subtitle, 36 + 52 * len(sweeps), wide=True)


def _stage_lines(sweep: Sweep) -> list[Line]:
    return [
        Line(name, nth_colour(index), stage.results, index // len(PALETTE))
        for index, (name, stage) in enumerate(sweep.stages.items())
    ]


def curves(sweep: Sweep) -> Iterator[Chart]:
    def measure(title: str, unit: str, read: Callable[[Stage, Point], float]) -> Measure:
        return Measure(title, unit, lambda p: read(sweep.stages[p.benchmark], p) if p.time else None, -1)

    axis, lines, stages = Axis((sweep.resource,)), _stage_lines(sweep), sweep.stages.values()
    subtitle = f"{sweep.who}, over the smallest {sweep.resource}"
    chart = Plot(axis, measure("Speed-up", "×", Stage.gain), "log", "log").chart("Speed-up", lines, subtitle)
    least = min(stage.amount(stage.timed[0]) for stage in stages)
    reach = min(
        max(stage.amount(stage.timed[-1]) for stage in stages) / least,
        2 * max(stage.gain(stage.best) for stage in stages),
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
    plot = Plot(axis, measure("Efficiency", "%", Stage.efficiency), "log", "linear")
    yield plot.chart("Efficiency", lines, f"{sweep.who}, as a share of the ideal speed-up")


def times(sweeps: Sequence[Sweep]) -> Iterator[Chart]:
    """One sweep's stages share a chart. Several sweeps meet in a chart for each stage."""
    plot = Plot(_Resources(tuple(dict.fromkeys(sweep.resource for sweep in sweeps))), TIME, "log", "log")
    if len(sweeps) == 1:
        yield plot.chart(f"Time by {plot.axis.title}", _stage_lines(sweeps[0]))
        return
    for name in stage_names(sweeps):
        lines = [
            Line(sweep.label, nth_colour(index), sweep.stages[name].results)
            for index, sweep in enumerate(sweeps)
            if name in sweep.stages
        ]
        yield replace(plot.chart(name, lines, f"Time by {plot.axis.title}"), height=260)
