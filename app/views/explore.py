"""A benchmark against size."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

from warpboard.params import format_params, value_key
from warpboard.units import RATE_UNITS, scale_for

from ..store.points import Point


def size_axis(points: Sequence[Point]) -> list[str]:
    """The numeric param with the most values, and those that vary together with it."""
    names = dict.fromkeys(name for point in points for name in point["params"])
    columns = {name: [point["params"].get(name) for point in points] for name in names}
    numeric = [name for name in names if any(type(value) in (int, float) for value in columns[name])]
    widest = max(numeric or names, key=lambda name: len(set(columns[name])), default=None)
    return [name for name in names if widest and columns[name] == columns[widest]]


def explore(points: Sequence[Point], y: str) -> dict[str, Any]:
    axis = size_axis(points)
    kind = next((kind for point in points for kind in point["rates"]), None) if y == "rate" else None
    lines = defaultdict(list)
    for point in points:
        value = point["rates"].get(kind) if kind else point["time"]
        if value is not None and axis and axis[0] in point["params"]:
            rest = format_params({name: item for name, item in point["params"].items() if name not in axis})
            conditions = " ".join(point.get("conditions", {}).values())
            lines[point["variant"], point["device"], rest, conditions].append(
                (point["params"][axis[0]], value)
            )
    values = [value for line in lines.values() for _, value in line]
    divisor, unit = scale_for(max(values, default=1), RATE_UNITS[kind] if kind else "s")
    varied = [index for index in range(4) if index < 2 or len({key[index] for key in lines}) > 1]
    traces = []
    for key, line in sorted(lines.items()):
        line.sort(key=lambda pair: value_key(pair[0]))
        name = escape(" · ".join(key[index] for index in varied if key[index]), quote=False)
        xs, ys = [x for x, _ in line], [value / divisor for _, value in line]
        traces.append({"type": "scatter", "mode": "lines+markers", "name": name, "x": xs, "y": ys})
    wide = bool(values) and max(values) > 100 * min(values)
    layout = {
        "xaxis": {"title": {"text": escape(" = ".join(axis), quote=False)}, "type": "log"},
        "yaxis": {"title": {"text": unit}, "type": "log" if wide else "linear", "rangemode": "tozero"},
        "showlegend": True,
    }
    return {"figure": {"data": traces, "layout": layout}, "points": points}
