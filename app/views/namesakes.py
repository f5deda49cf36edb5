"""Benchmarks that share a name across devices but no case: their rates can be shown, but not ranked."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import entry_points
from itertools import combinations, islice
from operator import attrgetter

from warpboard.params import Params, Value, contains, format_value
from warpboard.units import RATE_UNITS, format_quantity

from ..tabular import Column, Row, Table
from .entries import Entries
from .params import grouped, is_number, show_value, without
from .point import Point

Settings = Mapping[tuple[str, str], Collection[str]]
MOST_PAIRS = 100


@cache
def _runnable_suites() -> set[str]:
    return entry_points(group="warpboard.suites").names


def command_for(suite: str, params: Params, *options: str) -> str | None:
    """Measures an installed suite at these params on the machine where it is run."""
    words = (word for name, value in params.items() for word in ("--param", f"{name}={format_value(value)}"))
    return shlex.join(["warpboard", "run", suite, *options, *words]) if suite in _runnable_suites() else None


def _distance(one: Value, other: Value) -> float:
    """From 0 for equal values to 1."""
    if is_number(one) and is_number(other) and min(one, other) > 0:
        return 1 - min(one, other) / max(one, other)
    return float(one != other)


def _nearest(points: Sequence[Point], other: Point) -> Point:
    def distance(point: Point) -> float:
        return sum(
            _distance(point.params[name], value)
            for name, value in other.params.items()
            if name in point.params
        )

    return min(points, key=distance)


def _row(point: Point, rival: Point, settings: Settings) -> Row:
    params, rival_params = (without(each, settings[each.suite, each.benchmark]) for each in (point, rival))
    differing = (name for name, value in params.items() if not contains(rival_params, {name: value}))
    kind = min(point.rates, key=lambda kind: kind not in rival.rates, default=None)
    return {
        "benchmark": f"{point.suite} / {point.benchmark}",
        "device": point.device.name,
        "variant": point.variant,
        "path": point.path,
        "time": point.time,
        "rate": kind and format_quantity(point.rates[kind], RATE_UNITS[kind]),
        "differs": " ".join(f"{name}={show_value(params[name])}" for name in differing),
        "other_device": rival.device.name,
        "command": command_for(point.suite, params, "--benchmark", point.benchmark) or point.reproduce,
    }


def _strangers(everything: Sequence[Entries]) -> Iterator[tuple[list[Point], list[Point]]]:
    """The points of two devices of a kind that have a benchmark's name in common, but none of its cases."""
    for named in grouped(everything, attrgetter("benchmark")).values():
        cases = [case for entries in named for case in entries.cases.values()]
        companies = set(map(frozenset, cases))
        if len(companies) == 1:
            continue
        by_device = grouped((point for case in cases for point in case.values()), attrgetter("device.id"))
        for one, other in combinations(sorted(by_device, key=lambda key: len(by_device[key])), 2):
            kinds = {by_device[device_id][0].device.is_cpu for device_id in (one, other)}
            if len(kinds) == 1 and not any(one in company and other in company for company in companies):
                yield by_device[one], by_device[other]


def namesakes(everything: Sequence[Entries]) -> Table:
    settings = {(entries.suite, entries.benchmark): entries.settings for entries in everything}
    rows: list[Row] = []
    for fewer, more in islice(_strangers(everything), MOST_PAIRS):
        second = _nearest(more, max(fewer, key=attrgetter("time")))
        first = _nearest(fewer, second)
        rows += [_row(first, second, settings), _row(second, first, settings)]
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
