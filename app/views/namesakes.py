"""Benchmarks that share a name across devices but no case: their rates can be shown, but not ranked."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import entry_points
from itertools import combinations, islice
from operator import attrgetter, itemgetter

from warpboard.params import Params, format_value, value_key
from warpboard.units import RATE_UNITS, format_quantity

from ..store.points import Point
from ..tabular import Column, Row, Table
from .axes import grouped, is_number, show_value, without
from .entries import Entries

Settings = Mapping[tuple[str, str], Collection[str]]
MOST_PAIRS = 100


@cache
def _runnable_suites() -> set[str]:
    return entry_points(group="warpboard.suites").names


def command_for(suite: str, params: Params, *options: str) -> str | None:
    """Measures an installed suite at these params on the machine where it is run."""
    words = (word for name, value in params.items() for word in ("--param", f"{name}={format_value(value)}"))
    return shlex.join(["warpboard", "run", suite, *options, *words]) if suite in _runnable_suites() else None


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
                "command": command_for(point["suite"], params, "--benchmark", point["benchmark"])
                or point.get("reproduce"),
            }
        )
    return rows


def _strangers(everything: Sequence[Entries]) -> Iterator[tuple[list[Point], list[Point]]]:
    """The points of two devices of a kind that have a benchmark's name in common, but none of its cases."""
    for named in grouped(everything, attrgetter("benchmark")).values():
        cases = [case for entries in named for case in entries.cases.values()]
        companies = set(map(frozenset, cases))
        if len(companies) == 1:
            continue
        by_device = grouped((point for case in cases for point in case.values()), itemgetter("device_id"))
        for one, other in combinations(sorted(by_device, key=lambda key: len(by_device[key])), 2):
            kinds = {by_device[device_id][0]["device_kind"] == "cpu" for device_id in (one, other)}
            if len(kinds) == 1 and not any(one in company and other in company for company in companies):
                yield by_device[one], by_device[other]


def namesakes(everything: Sequence[Entries]) -> Table:
    settings = {(entries.suite, entries.benchmark): entries.settings for entries in everything}
    rows: list[Row] = []
    for fewer, more in islice(_strangers(everything), MOST_PAIRS):
        second = _nearest(more, max(fewer, key=itemgetter("time")))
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
