"""Charts of a graph's segments and of their plan."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from typing import Any

from warpboard.graphs.studies import Row
from warpboard.units import format_quantity, scale_for, three_digits

from .charts import Chart, Trace, hover, label, row_axis
from .colours import NEUTRAL
from .plan import series_names
from .plot import PATTERNS
from .view import MOST_CHARTS


def series_colours(timings: Sequence[Row], variants: Mapping[str, str]) -> dict[str, str]:
    """The colour of each kernel's variant, under the kernel's name with and without its device."""
    names = series_names(timings)
    return {
        name: variants.get(row["variant"], NEUTRAL)
        for row in timings
        for name in (row["kernel"], names[row["device"], row["kernel"]])
    }


def plan_chart(plan: Mapping[str, Any], colours: Mapping[str, str], by_epoch: bool) -> Chart:
    """One bar for each epoch and device, made of its segments."""
    lanes = {
        lane: place
        for place, lane in enumerate(sorted({(it["epoch"], it["device"]) for it in plan["assignments"]}))
    }
    divisor, unit = scale_for(max(epoch["seconds"] for epoch in plan["epochs"]), "s")
    kernels = defaultdict(list)
    for chosen in plan["assignments"]:
        kernels[chosen["kernel"]].append(chosen)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(kernel),
            "y": [lanes[it["epoch"], it["device"]] for it in group],
            "x": [it["seconds"] / divisor for it in group],
            "text": [it["segment"] for it in group],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": "black"},
            "marker": {
                "color": colours[kernel],
                "opacity": [0.7 if place % 2 else 1 for place in range(len(group))],
            },
            "hoverinfo": "text",
            "hovertext": [
                hover(f"Segment {it['segment']}", kernel, it["device"], format_quantity(it["seconds"], "s"))
                for it in group
            ],
        }
        for kernel, group in kernels.items()
    ]
    names = [f"{epoch}: {device}" if by_epoch else device for epoch, device in lanes]
    layout = {
        "barmode": "stack",
        "showlegend": True,
        "uniformtext": {"mode": "hide", "minsize": 10},
        "xaxis": {"title": {"text": f"Computing time ({unit})"}},
        "yaxis": row_axis(names),
    }
    subtitle = f"What each device computes{' in each epoch' if by_epoch else ''}; the numbers are segments"
    return Chart("The plan", traces, layout, subtitle, height=min(150 + 28 * len(lanes), 1000), wide=True)


def _rate_traces(rows: Sequence[Row], series: Mapping[tuple[str, str], Trace]) -> list[Trace]:
    traces = []
    for (device, kernel), style in series.items():
        own = [row for row in rows if (row["device"], row["kernel"]) == (device, kernel) and row["gteps"]]
        figures = [
            (f"{three_digits(row['gteps'])} GTEPS", format_quantity(row["seconds"], "s")) for row in own
        ]
        traces.append(
            {
                "type": "bar",
                "x": [row["segment"] for row in own],
                "y": [row["gteps"] for row in own],
                "text": ["★" if row["winner"] else "" for row in own],
                "textposition": "outside",
                "constraintext": "none",
                "cliponaxis": False,
                "hoverinfo": "text",
                "hovertext": [hover(kernel, device, *lines) for lines in figures],
                **style,
            }
        )
    return traces


def rate_charts(timings: Sequence[Row], colours: Mapping[str, str], by_epoch: bool) -> list[Chart]:
    """Series that share a variant share its colour, and differ in pattern."""
    series: dict[tuple[str, str], Trace] = {}
    patterns = {colour: cycle(PATTERNS) for colour in colours.values()}
    for key, name in series_names(timings).items():
        marker = {"color": colours[name], "pattern": {"shape": next(patterns[colours[name]])}}
        series[key] = {"name": label(name), "marker": marker}
    segments = sorted({row["segment"] for row in timings})
    layout = {
        "barmode": "group",
        "showlegend": True,
        "xaxis": {
            "title": {"text": "Segment, by falling degree"},
            "tickvals": segments[:: len(segments) // 48 + 1],
            "showgrid": False,
        },
        "yaxis": {"title": {"text": "Segment GTEPS"}, "type": "log", "dtick": 1},
    }
    subtitle = "Half the segment's arcs over the kernel's time; ★ is the fastest"
    epochs = [(epoch, list(rows)) for epoch, rows in groupby(timings, key=lambda row: row["epoch"])][
        :MOST_CHARTS
    ]
    return [
        Chart(
            f"Epoch {epoch}" if by_epoch else "One sweep",
            _rate_traces(rows, series),
            layout,
            subtitle,
            320,
            wide=len(epochs) == 1 or len(segments) > 12,
        )
        for epoch, rows in epochs
    ]
