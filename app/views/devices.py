"""V100, Orin or H100?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from statistics import geometric_mean

from warpboard.units import format_ratio

from ..tabular import Column, Row, Rows, Table
from .device_charts import side_by_side, summary
from .entries import MATCHES, Case, Entries, Speeds, find_entries
from .filters import filter_variants, full_precision, offer_devices
from .namesakes import namesakes
from .params import grouped, show_params, without
from .point import Point
from .results_table import status_stats
from .scope import Scope
from .view import Note, Stat, View, counted, listed

MOST_DEVICES, MOST_BENCHMARK_CHARTS = 12, 8


def _case_row(pair: tuple[Entries, Point, Point]) -> Row:
    entries, point, rival = pair
    problem = without(point, entries.settings)
    return {
        "suite": point.suite,
        "benchmark": point.benchmark,
        "variant": point.variant,
        "time": point.time,
        "path": point.path,
        "params": show_params(problem),
        "device": point.device.name,
        "settings": show_params(without(point, problem)),
        "reference": rival.device.name,
        "reference_variant": rival.variant,
        "reference_settings": show_params(without(rival, problem)),
        "reference_time": rival.time,
        "reference_path": rival.path,
        "speed": point.speed_over(rival),
    }


def _cases_table(shared: Sequence[Entries], names: Mapping[int, str], reference: int) -> Table:
    pairs = [
        (entries, point, case[reference])
        for entries in shared
        for _, case in sorted(entries.cases.items(), key=itemgetter(0))
        if reference in case
        for device_id, point in case.items()
        if device_id != reference
    ]
    tuned = any(entries.settings for entries in shared)
    columns = [
        Column("suite", "Suite", shown=False),
        Column("benchmark", "Benchmark"),
        Column("params", "Params", shown=any(params for e in shared for params, _ in e.cases)),
        Column("device", "Device"),
        Column("variant", "Variant", "variant"),
        Column("settings", "At", shown=tuned),
        Column("time", "Time", "quantity", "s", link="path"),
        Column("reference", "Reference", shown=False),
        Column("reference_variant", "Reference's variant", "variant"),
        Column("reference_settings", "At", shown=False),
        Column("reference_time", "Reference's time", "quantity", "s", link="reference_path"),
        Column("speed", "Speed", "ratio"),
    ]
    return Table("cases", "Shared cases", columns, Rows(pairs, _case_row), f"Against {names[reference]}", 25)


def _coverage(scope: Scope, everything: Sequence[Entries], names: Mapping[int, str]) -> Table:
    rows: list[Row] = []
    for entries in everything:
        row: Row = {
            "benchmark": f"{entries.suite} / {entries.benchmark}",
            "shared": len(entries.shared),
            "path": scope.link("/explore", suite=entries.suite, benchmark=entries.benchmark),
        }
        for device_id, count in Counter(chain.from_iterable(entries.cases.values())).items():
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
    return Table("coverage", "Coverage", columns, rows, "The cases that each device has a time for", 30)


def _stats(by_benchmark: Sequence[Speeds], names: Mapping[int, str], reference: int) -> Iterator[Stat]:
    yield Stat(names[reference], "reference")
    speeds: defaultdict[int, list[float]] = defaultdict(list)
    for own in by_benchmark:
        for device_id, ratios in own.items():
            speeds[device_id] += ratios
    for device_id in filter(speeds.__contains__, names):
        mean = geometric_mean(speeds[device_id])
        verdict = f"{format_ratio(mean)} faster" if mean >= 1 else f"{format_ratio(1 / mean)} slower"
        yield Stat(names[device_id], verdict, f"geometric mean of {counted(len(speeds[device_id]), 'case')}")
    if apart := [name for device_id, name in names.items() if device_id not in (reference, *speeds)]:
        yield Stat(listed(apart, 3), "no case in common")


def _timing_notes(shared: Sequence[Entries], names: Mapping[int, str]) -> Iterator[Note]:
    entered: Case = {}
    for case in chain.from_iterable(entries.shared for entries in shared):
        entered |= case
    ways = grouped(
        filter(entered.__contains__, names), lambda key: entered[key].conditions.text or "not stated"
    )
    if len(ways) > 1:
        text = "; ".join(f"{listed(names[key] for key in own)}: {way}" for way, own in ways.items())
        yield Note(f"The devices were timed differently, which tells most in short calls. {text}.")


def _choose_devices(scope: Scope) -> dict[int, str]:
    """Unless they are asked for, CPUs stay out of the view of all suites."""
    offered, gpus_only = scope.library.ranked_devices(scope.count_by_device()), not scope.selection.suites
    chosen = offer_devices(scope, offered, "All GPUs" if gpus_only else "All")
    if gpus_only and not scope.selection.devices:
        chosen = [key for key in chosen if not scope.library.devices[key].is_cpu] or chosen
    if len(chosen) > MOST_DEVICES:
        scope.view.notes.append(
            Note(f"These are the {MOST_DEVICES} devices with most results. Choose others above.")
        )
    names = {device_id: offered[device_id] for device_id in chosen[:MOST_DEVICES]}
    scope.selection = replace(scope.selection, devices=list(map(str, names)) or scope.selection.devices)
    return names


def _choose_reference(scope: Scope, everything: Sequence[Entries], names: Mapping[int, str]) -> int:
    """By default the device that shares most cases, and if possible a GPU of the user's own."""
    company = Counter(chain.from_iterable(case for entries in everything for case in entries.shared))

    def appeal(device_id: int) -> tuple[int, ...]:
        device = scope.library.devices[device_id]
        return device_id in company, not device.is_cpu, not device.example, company[device_id]

    options = {str(device_id): name for device_id, name in names.items()}
    return int(scope.choices.one("reference", "Reference", options, default=str(max(names, key=appeal))))


def devices(scope: Scope) -> View:
    view = scope.view
    if not scope.benchmarks:
        return scope.nothing()
    scope.pick_benchmark(scope.benchmarks, optional=True)
    names = _choose_devices(scope)
    match = scope.choices.one("match", "Compare", MATCHES)
    points = filter_variants(scope, scope.load(all_devices=False))
    if not (points := full_precision(scope, points) if match == "best" else points):
        return scope.nothing()
    everything = find_entries(points, match, names)
    reference = _choose_reference(scope, everything, names)

    shared = [entries for entries in everything if any(reference in case for case in entries.shared)]
    speeds = [entries.speeds(reference) for entries in shared]
    if shared:
        largest = sorted(range(len(shared)), key=lambda index: -len(shared[index].shared))
        charts = (
            side_by_side(scope, shared[index], names) for index in sorted(largest[:MOST_BENCHMARK_CHARTS])
        )
        view.add_charts([summary(scope, shared, speeds, names, reference), *charts])
        view.tables.append(_cases_table(shared, names, reference))
        view.notes += _timing_notes(shared, names)
    if len(names) == 1:
        view.notes.append(
            Note("Only one device has such results. Measure the same suite on another to compare.")
        )
    else:
        view.stats += _stats(speeds, names, reference)
    view.stats += status_stats([point for point in points if point.status not in ("ok", "skipped")])
    if (table := namesakes(everything)).rows:
        view.tables.append(table)
    view.tables.append(_coverage(scope, everything, names))
    return scope.finish(points)
