"""V100, Orin or H100?"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from warpboard.units import format_ratio

from ..store.points import Point
from ..tabular import Column, Row, Rows, Table
from .axes import Axis, by_params, constant_params, find_axes, grouped, settings_of, show_params, without
from .charts import Chart, hover, label, row_axis, rule, translucent
from .colours import nth_colour
from .lines import Line
from .measures import Measure, find_measures
from .namesakes import namesakes
from .plot import MOST_LINES, Plot
from .ranking import by_conditions, conditions_of, contests, mean_ratio
from .results_table import status_stats
from .scope import Scope
from .view import Note, Stat, View, counted, listed

MOST_DEVICES, MOST_BENCHMARK_CHARTS = 12, 6
_MATCHES = {"best": "Best variant", "same": "Same variant"}
_SPEED = Measure("Speed", "×", lambda _: None)
#: One benchmark's suite and name.
Name = tuple[str, str]


@dataclass
class Entries:
    """One benchmark: for each case, the point that each device enters."""

    name: Name
    settings: frozenset[str]
    cases: dict[tuple[Any, str], dict[int, Point]]

    def ratios(self, device_id: int, reference: int) -> list[float]:
        """The device's speed as a multiple of the reference's, on the cases that they share."""
        shared = (case for case in self.cases.values() if device_id in case and reference in case)
        return [case[reference]["time"] / case[device_id]["time"] for case in shared]


def _entries(name: Name, points: Sequence[Point], same_variant: bool) -> Entries:
    """Each device enters under one group of conditions: the one that most devices have."""
    entries = Entries(name, settings_of(points), {})
    groups = {key: by_conditions(own) for key, own in grouped(points, lambda p: p["device_id"]).items()}
    usual = Counter(conditions for own in groups.values() for conditions in own)
    for device_id, own in groups.items():
        for contest in contests(own[max(own, key=usual.__getitem__)], entries.settings):
            for _, point in contest.ranked if same_variant else contest.ranked[:1]:
                key = (contest.params.key, point["variant"] * same_variant)
                entries.cases.setdefault(key, {})[device_id] = point
    return entries


def _summary(scope: Scope, shared: Sequence[Entries], names: Mapping[int, str], reference: int) -> Chart:
    shared = shared[:MOST_LINES]
    traces = []
    values = [1.0]
    for index, (device_id, name) in enumerate(names.items()):
        rows = [
            (row, e, ratios) for row, e in enumerate(shared) if (ratios := e.ratios(device_id, reference))
        ]
        if device_id == reference or not rows:
            continue
        means = [mean_ratio(ratios) or 1 for *_, ratios in rows]
        values += [end(ratios) for *_, ratios in rows for end in (min, max)]
        whiskers = {
            "array": [max(ratios) - mean for (*_, ratios), mean in zip(rows, means, strict=True)],
            "arrayminus": [mean - min(ratios) for (*_, ratios), mean in zip(rows, means, strict=True)],
        }
        traces.append(
            {
                "name": label(name),
                "mode": "markers",
                "x": means,
                "y": [row + (index / len(names) - 0.4) * 0.5 * (len(names) > 2) for row, *_ in rows],
                "marker": {"color": nth_colour(index), "size": 11},
                "error_x": whiskers
                | {"width": 0, "thickness": 2, "color": translucent(nth_colour(index), 0.5)},
                "customdata": [
                    scope.link("/devices", suite=e.name[0], benchmark=e.name[1]) for _, e, _ in rows
                ],
                "hovertext": [
                    hover(
                        f"{name}: {format_ratio(mean)}",
                        " / ".join(e.name),
                        counted(len(ratios), "case"),
                        f"{format_ratio(min(ratios))} to {format_ratio(max(ratios))}",
                    )
                    for (_, e, ratios), mean in zip(rows, means, strict=True)
                ],
                "hoverinfo": "text",
            }
        )
    ends = [min(values) / 1.2, max(values) * 1.2]
    layout = {
        "xaxis": _SPEED.axis(ends, "log")[1]
        | {"title": None, "side": "top", "showline": False, "range": list(map(math.log10, ends))},
        "yaxis": row_axis([" / ".join(entries.name) for entries in shared]),
        "shapes": [rule("x", 1)],
        "showlegend": True,
    }
    subtitle = "Geometric mean and range over the shared cases. Further right is faster."
    return Chart(f"Speed relative to {names[reference]}", traces, layout, subtitle, 48 + 26 * len(shared))


def _side_by_side(scope: Scope, entries: Entries, names: Mapping[int, str]) -> Chart:
    """The benchmark's longest sweep of shared cases."""
    points = [point for case in entries.cases.values() if len(case) > 1 for point in case.values()]
    axes = (axis for axis in find_axes(points, entries.settings) if axis.names[0] not in entries.settings)
    axis = next(axes, Axis())
    hidden = {*axis.names, *entries.settings}
    points = max(by_params(filter(axis.holds, points), hidden).values(), key=len)
    by_device = grouped(points, lambda point: point["device_id"])
    lines = []
    for index, (device_id, name) in enumerate(names.items()):
        own = by_device.get(device_id, [])
        variants = grouped(own, lambda point: point["variant"])
        if len(set(map(axis.place, own))) < len(own):
            lines += [
                Line(f"{v} · {name}", scope.library.colours[v], group, index) for v, group in variants.items()
            ]
        elif own:
            lines.append(Line(f"{name} ({listed(variants, 2)})", nth_colour(index), own))
    measure = next(iter(find_measures(points).values()))
    chart = Plot(axis, measure).chart(" / ".join(entries.name), lines, show_params(constant_params(points)))
    chart.href, chart.height = (
        scope.link("/explore", suite=entries.name[0], benchmark=entries.name[1]),
        min(chart.height, 300),
    )
    return chart


def _cases_table(shared: Sequence[Entries], names: Mapping[int, str], reference: int) -> Table:
    pairs = [
        (entries, point, case[reference])
        for entries in shared
        for _, case in sorted(entries.cases.items(), key=itemgetter(0))
        for device_id, point in case.items()
        if reference in case and device_id != reference
    ]

    def row(pair: tuple[Entries, Point, Point]) -> Row:
        entries, point, rival = pair
        return {name: point[name] for name in ("suite", "benchmark", "variant", "time", "path")} | {
            "params": show_params(without(point, entries.settings)),
            "device": point["device_name"],
            "reference": rival["device_name"],
            "reference_variant": rival["variant"],
            "reference_time": rival["time"],
            "reference_path": rival["path"],
            "speed": rival["time"] / point["time"],
        }

    columns = [
        Column("suite", "Suite", shown=False),
        Column("benchmark", "Benchmark"),
        Column("params", "Params"),
        Column("device", "Device"),
        Column("variant", "Variant", "variant"),
        Column("time", "Time", "quantity", "s", link="path"),
        Column("reference", "Reference", shown=False),
        Column("reference_variant", "Reference's variant", "variant"),
        Column("reference_time", "Reference's time", "quantity", "s", link="reference_path"),
        Column("speed", "Speed", "ratio"),
    ]
    return Table(
        "cases", "Shared cases", columns, Rows(pairs, row), f"Against {names[reference]}", page_length=25
    )


def _coverage(scope: Scope, everything: Sequence[Entries], names: Mapping[int, str]) -> Table:
    rows: list[Row] = []
    for entries in everything:
        suite, benchmark = entries.name
        counts = Counter(device_id for case in entries.cases.values() for device_id in case)
        row: Row = {
            "benchmark": f"{suite} / {benchmark}",
            "shared": sum(len(case) > 1 for case in entries.cases.values()),
        }
        row["path"] = scope.link("/explore", suite=suite, benchmark=benchmark)
        for device_id, count in counts.items():
            row |= {f"on {names[device_id]}": count, f"heat.{device_id}": count / len(entries.cases)}
        rows.append(row)
    columns = [
        Column("benchmark", "Benchmark", link="path"),
        *(
            Column(f"on {name}", name, "number", heat=f"heat.{device_id}")
            for device_id, name in names.items()
        ),
        Column("shared", "Shared", "number"),
    ]
    return Table(
        "coverage", "Coverage", columns, rows, "The cases that each device has a time for", page_length=30
    )


def _stats(shared: Sequence[Entries], names: Mapping[int, str], reference: int) -> Iterator[Stat]:
    yield Stat(names[reference], "reference")
    apart = []
    for device_id in (device_id for device_id in names if device_id != reference):
        ratios = [ratio for entries in shared for ratio in entries.ratios(device_id, reference)]
        if mean := mean_ratio(ratios):
            verdict = f"{format_ratio(mean)} faster" if mean >= 1 else f"{format_ratio(1 / mean)} slower"
            yield Stat(names[device_id], verdict, f"geometric mean of {counted(len(ratios), 'case')}")
        else:
            apart.append(names[device_id])
    if apart:
        yield Stat(listed(apart, 3), "no case in common")


def devices(scope: Scope) -> View:
    choices, view = scope.choices, scope.view
    if not scope.benchmarks:
        return scope.nothing()
    scope.pick_benchmark(scope.benchmarks, optional=True)
    offered = scope.library.ranked_devices(scope.count_by_device())
    chosen = scope.offer_devices(offered, "All GPUs")
    cpus = {device["id"] for device in scope.library.devices if device["kind"] == "cpu"}
    if not scope.selection.devices:
        chosen = [device_id for device_id in chosen if device_id not in cpus] or chosen
    if len(chosen) > MOST_DEVICES:
        view.notes.append(
            Note(f"These are the {MOST_DEVICES} devices with most results. Choose others above.")
        )
    names = {device_id: offered[device_id] for device_id in chosen[:MOST_DEVICES]}
    scope.selection = replace(scope.selection, devices=list(map(str, names)) or scope.selection.devices)
    same_variant = choices.one("match", "Compare", _MATCHES) == "same"
    points = scope.filter_variants(scope.load(all_devices=False))
    if not (points := points if same_variant else scope.full_precision(points)):
        return scope.nothing()
    by_name = grouped(points, lambda point: (point["suite"], point["benchmark"]))
    everything = [_entries(name, by_name[name], same_variant) for name in sorted(by_name)]
    company = Counter(i for e in everything for case in e.cases.values() if len(case) > 1 for i in case)
    options = {str(device_id): name for device_id, name in names.items()}
    reference = int(
        choices.one("reference", "Reference", options, default=str(max(names, key=company.__getitem__)))
    )
    shared = [e for e in everything if any(reference in case and len(case) > 1 for case in e.cases.values())]

    if shared:
        largest = sorted(shared, key=lambda e: -sum(len(case) > 1 for case in e.cases.values()))
        charts = (_side_by_side(scope, entries, names) for entries in largest[:MOST_BENCHMARK_CHARTS])
        view.add_charts([_summary(scope, shared, names, reference), *charts])
        view.tables.append(_cases_table(shared, names, reference))
        entered = [
            point for e in shared for case in e.cases.values() if len(case) > 1 for point in case.values()
        ]
        timing = {point["device_name"]: conditions_of(point) or "not stated" for point in entered}
        if len(set(timing.values())) > 1:
            ways = "; ".join(f"{name}: {conditions}" for name, conditions in timing.items())
            view.notes.append(
                Note(f"The devices were timed differently, which tells most in short calls. {ways}.")
            )
    elif len(names) == 1:
        view.notes.append(
            Note("Only one device has such results. Measure the same suite on another to compare.")
        )
    if len(names) > 1:
        view.stats += _stats(shared, names, reference)
    view.stats += status_stats([point for point in points if point["status"] != "skipped"])
    view.tables.append(_coverage(scope, everything, names))
    entered_by_name = grouped(
        (p for e in everything for case in e.cases.values() for p in case.values()), lambda p: p["benchmark"]
    )
    sharing = {(e.name[1], a, b) for e in everything for case in e.cases.values() for a in case for b in case}
    if (table := namesakes(entered_by_name, sharing, {e.name: e.settings for e in everything})).rows:
        view.tables.insert(-1, table)
    return scope.finish(points)
