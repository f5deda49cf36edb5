"""Devices against a reference, and side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import geometric_mean

from warpboard.units import format_ratio

from .axes import Axis, size_axes
from .charts import Chart, hover, label, row_axis, rule, translucent
from .colours import nth_colour
from .entries import Entries, Speeds
from .lines import Line
from .measures import Measure, find_measures
from .params import by_params, constant_params, grouped, show_params
from .plot import MOST_LINES, Plot
from .scope import Scope
from .view import counted, listed

_SPEED = Measure("Speed", "×", lambda _: None)


def _title(scope: Scope, entries: Entries) -> str:
    return entries.benchmark if scope.selection.suites else f"{entries.suite} / {entries.benchmark}"


def summary(
    scope: Scope,
    shared: Sequence[Entries],
    speeds: Sequence[Speeds],
    names: Mapping[int, str],
    reference: int,
) -> Chart:
    subtitle = "Geometric mean and range over the shared cases. Further right is faster."
    if len(shared) > MOST_LINES:
        subtitle, shared = (
            f"The first {MOST_LINES} of {len(shared)} benchmarks. {subtitle}",
            shared[:MOST_LINES],
        )
    titles = [_title(scope, entries) for entries in shared]
    links = [scope.link("/devices", suite=entries.suite, benchmark=entries.benchmark) for entries in shared]
    traces, values = [], [1.0]
    for index, (device_id, name) in enumerate(names.items()):
        own = {row: found[device_id] for row, found in enumerate(speeds[:MOST_LINES]) if device_id in found}
        if not own:
            continue
        spans = {row: (min(ratios), geometric_mean(ratios), max(ratios)) for row, ratios in own.items()}
        values += [value for span in spans.values() for value in span]
        shift = (index / len(names) - 0.4) * 0.5 if len(names) > 2 else 0
        traces.append(
            {
                "name": label(name),
                "mode": "markers",
                "x": [mean for _, mean, _ in spans.values()],
                "y": [row + shift for row in spans],
                "marker": {"color": nth_colour(index), "size": 11},
                "error_x": {
                    "array": [most - mean for _, mean, most in spans.values()],
                    "arrayminus": [mean - least for least, mean, _ in spans.values()],
                    "width": 0,
                    "thickness": 2,
                    "color": translucent(nth_colour(index), 0.5),
                },
                "customdata": [links[row] for row in spans],
                "hovertext": [
                    hover(
                        f"{name}: {format_ratio(mean)}",
                        titles[row],
                        counted(len(own[row]), "case"),
                        f"{format_ratio(least)} to {format_ratio(most)}",
                    )
                    for row, (least, mean, most) in spans.items()
                ],
                "hoverinfo": "text",
            }
        )
    ends = [min(values) / 1.2, max(values) * 1.2]
    layout = {
        "xaxis": _SPEED.axis(ends, "log")[1]
        | {"title": None, "side": "top", "showline": False, "range": list(map(math.log10, ends))},
        "yaxis": row_axis(titles),
        "shapes": [rule("x", 1)],
        "showlegend": True,
    }
    return Chart(f"Speed relative to {names[reference]}", traces, layout, subtitle, 48 + 26 * len(shared))


def side_by_side(scope: Scope, entries: Entries, names: Mapping[int, str]) -> Chart:
    """The benchmark's longest sweep of shared cases."""
    points = [point for case in entries.shared for point in case.values()]
    axis = next(iter(size_axes(points, entries.settings)), Axis())
    points = max(by_params(filter(axis.holds, points), {*axis.names, *entries.settings}).values(), key=len)
    by_device = grouped(points, attrgetter("device.id"))
    lines = []
    for index, (device_id, name) in enumerate(names.items()):
        own = by_device.get(device_id, [])
        variants = grouped(own, attrgetter("variant"))
        if len(set(map(axis.place, own))) < len(own):
            lines += [
                Line(f"{v} · {name}", scope.library.colours[v], group, index) for v, group in variants.items()
            ]
        elif own:
            entered = "" if list(variants) == ["default"] else f" ({listed(variants, 2)})"
            lines.append(Line(name + entered, nth_colour(index), own))
    measure = next(iter(find_measures(points).values()))
    chart = Plot(axis, measure).chart(_title(scope, entries), lines, show_params(constant_params(points)))
    href = scope.link("/explore", suite=entries.suite, benchmark=entries.benchmark)
    return replace(chart, href=href, height=min(chart.height, 300))
