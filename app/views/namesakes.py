"""Benchmarks that share a name across devices but no case: their rates can be shown, but not ranked."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from importlib.metadata import entry_points
from itertools import combinations

from warpboard.params import Params, format_value, value_key
from warpboard.units import RATE_UNITS, format_quantity

from ..store.points import Point
from ..tabular import Column, Row, Table
from .axes import grouped, is_number, show_value, without

Settings = Mapping[tuple[str, str], Collection[str]]
MOST_PAIRS = 100


@cache
def _runnable_suites() -> set[str]:
    return entry_points(group="warpboard.suites").names


def _command(point: Point, params: Params) -> str | None:
    """Measures the point's case on the machine where it is run."""
    if point["suite"] not in _runnable_suites():
        return point.get("reproduce")
    assignments = [
        word for name, value in params.items() for word in ("--param", f"{name}={format_value(value)}")
    ]
    return shlex.join(["warpboard", "run", point["suite"], "--benchmark", point["benchmark"], *assignments])


def _nearest(points: Sequence[Point], other: Point) -> Point:
    def distance(point: Point) -> float:
        pairs = [
            (value, other["params"][name])
            for name, value in point["params"].items()
            if name in other["params"]
        ]
        return sum(
            1 - min(a, b) / max(a, b) if is_number(a) and is_number(b) and min(a, b) > 0 else a != b
            for a, b in pairs
        )

    return min(points, key=distance)


def _rows(one: Point, other: Point, settings: Settings) -> list[Row]:
    kind = next((kind for kind in one["rates"] if kind in other["rates"]), None)
    cases = [without(point, settings[point["suite"], point["benchmark"]]) for point in (one, other)]
    rows = []
    for point, rival, params, rival_params in ((one, other, *cases), (other, one, *cases[::-1])):
        differing = [
            f"{name}={show_value(value)}"
            for name, value in params.items()
            if name not in rival_params or value_key(rival_params[name]) != value_key(value)
        ]
        own_kind = kind or next(iter(point["rates"]), None)
        rows.append(
            {
                "benchmark": f"{point['suite']} / {point['benchmark']}",
                "device": point["device_name"],
                "variant": point["variant"],
                "path": point["path"],
                "time": point["time"],
                "rate": own_kind and format_quantity(point["rates"][own_kind], RATE_UNITS[own_kind]),
                "differs": " ".join(differing),
                "other_device": rival["device_name"],
                "command": _command(point, params),
            }
        )
    return rows


def namesakes(
    by_name: Mapping[str, Sequence[Point]], sharing: Collection[tuple[str, int, int]], settings: Settings
) -> Table:
    """`sharing` holds a benchmark's name and two device ids wherever those have a case in common."""
    rows: list[Row] = []
    for name, points in by_name.items():
        by_device = sorted(grouped(points, lambda point: point["device_id"]).values(), key=len)
        for fewer, more in combinations(by_device, 2):
            if (name, fewer[0]["device_id"], more[0]["device_id"]) not in sharing and len(
                rows
            ) < 2 * MOST_PAIRS:
                second = _nearest(more, max(fewer, key=lambda point: point["time"]))
                rows += _rows(_nearest(fewer, second), second, settings)
    columns = [
        Column("benchmark", "Benchmark"),
        Column("device", "Device"),
        Column("variant", "Variant", "variant", link="path"),
        Column("time", "Time", "quantity", "s"),
        Column("rate", "Rate"),
        Column("differs", "Differs in", "prose"),
        Column("other_device", "To compare, on"),
        Column("command", "run", "command"),
    ]
    subtitle = "These pairs share a name but no case, so there is no winner. Each shows its nearest case."
    return Table("namesakes", "Same name, different work", columns, rows, subtitle, 20, sortable=False)
