"""How far from the hardware?"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from warpboard.units import format_share

from ..tabular import Column, Table
from .ceilings import SUITE, Ceiling
from .charts import Chart, Trace, label, row_axis, rule
from .colours import NEUTRAL
from .filters import filter_variants, pick_device
from .lines import describe
from .measures import CEILING, RATES, Measure
from .params import grouped, show_params
from .plot import BAR_LAYOUT, MOST_LINES, SYMBOLS, bar_height, labelled_bars
from .point import Point, with_speedups
from .results_table import status_stats
from .scope import Scope
from .view import Note, Stat, View

#: The ceilings that cross the bus. Every other one in bytes is of the device's memory.
_BUS = ("h2d", "d2h")
_MEASURE_THEM = "warpboard run ceilings"


def _intensity(point: Point) -> float | None:
    rates = point.rates
    return rates["flops"] / rates["bytes"] if rates.get("flops") and rates.get("bytes") else None


_INTENSITY = Measure("FLOP per byte", "", _intensity)


def _show(ceiling: Ceiling) -> str:
    return RATES[ceiling.kind].show(ceiling.rate)


def _roofs(memory: Ceiling, compute: Sequence[Ceiling], left: float, right: float) -> Iterator[Trace]:
    line = {
        "mode": "lines",
        "line": {"color": NEUTRAL, "width": 1.5},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    top = compute[0].rate
    yield line | {"x": [left, top / memory.rate], "y": [left * memory.rate, top]}
    for ceiling in compute:
        yield line | {"x": [ceiling.rate / memory.rate, right], "y": [ceiling.rate] * 2}


def _roofline(scope: Scope, points: Sequence[Point], memory: Ceiling, compute: Sequence[Ceiling]) -> Chart:
    ridges = [ceiling.rate / memory.rate for ceiling in compute]
    xs = [_intensity(point) or 1 for point in points]
    left, right = min(*xs, *ridges, math.inf) / 4, max(*xs, *ridges, 0) * 2
    benchmarks = list(dict.fromkeys(point.benchmark for point in points))
    lines = list(grouped(points, lambda point: (point.benchmark, point.variant)).items())
    traces = list(_roofs(memory, compute, left, right))
    for (benchmark, variant), results in lines[:MOST_LINES]:
        # Of results whose intensities are within 2%, only the fastest is drawn.
        columns = grouped(results, lambda point: round(50 * math.log(_intensity(point) or 1)))
        group = [max(column, key=lambda point: point.rates["flops"]) for column in columns.values()]
        symbol = SYMBOLS[benchmarks.index(benchmark) % len(SYMBOLS)]
        traces.append(
            {
                "name": label(f"{benchmark} {variant}"),
                "mode": "markers",
                "x": [_intensity(point) for point in group],
                "y": [point.rates["flops"] for point in group],
                "marker": {
                    "color": scope.library.colours[variant],
                    "symbol": symbol,
                    "size": 8,
                    "opacity": 0.85,
                },
                "customdata": [point.path for point in group],
                "hovertext": [describe(point, f"{_intensity(point):.3g} FLOP per byte") for point in group],
                "hoverinfo": "text",
            }
        )
    heights = [point.rates["flops"] for point in points] + [left * memory.rate, compute[0].rate]
    crowded = [False, *(higher < 1.4 * lower for higher, lower in pairwise(ridges))]
    # Annotations take the logarithms of their places.
    captions = [
        {"x": math.log10(ridge), "y": math.log10(ceiling.rate)}
        | (
            {"xanchor": "left", "yanchor": "top", "xshift": 6}
            if close
            else {"xanchor": "right", "xshift": -8, "yshift": 4}
        )
        | {"text": label(f"{ceiling.name} {_show(ceiling)}")}
        for ridge, ceiling, close in zip(ridges, compute, crowded, strict=True)
    ]
    foot = {"x": math.log10(left), "y": math.log10(left * memory.rate), "xanchor": "left", "xshift": 24}
    layout = {
        "xaxis": _INTENSITY.axis([left, right], "log")[1] | {"range": [math.log10(left), math.log10(right)]},
        "yaxis": RATES["flops"].axis(heights, "log")[1],
        "annotations": [*captions, foot | {"text": label(f"{memory.name} {_show(memory)}")}],
        "showlegend": True,
    }
    more = f" Only the first {MOST_LINES} of {len(lines)} variants are drawn." * (len(lines) > MOST_LINES)
    return Chart(
        "Roofline",
        traces,
        layout,
        f"Each variant's best at each intensity: declared flops over declared bytes.{more}",
        460,
        True,
    )


def _nearest(scope: Scope, points: Sequence[Point]) -> Chart:
    families = grouped(points, lambda point: (point.suite, point.benchmark, point.ceiling))
    share = attrgetter("ceiling_share")
    best = sorted((max(group, key=share) for group in families.values()), key=share, reverse=True)[
        :MOST_LINES
    ]
    shares = list(map(share, best))
    texts = [f"{format_share(share(point))} {point.variant}" for point in best]
    layout = BAR_LAYOUT | {
        "xaxis": CEILING.axis(shares, "linear")[1] | {"range": [0, max(1.05, *shares)]},
        "yaxis": row_axis([f"{point.suite} / {point.benchmark} ({point.ceiling})" for point in best]),
        "shapes": [rule("x", 1)],
    }
    bars = labelled_bars(shares, texts, [scope.library.colours[point.variant] for point in best], best)
    bars |= {"textposition": "auto", "insidetextfont": {"color": "#fff"}}
    subtitle = "Each benchmark's best result, as a share of the ceiling that it names"
    return Chart("Nearest to each ceiling", [bars], layout, subtitle, bar_height(len(best)), True)


def _table(points: Sequence[Point], memory: Ceiling | None, ceilings: Sequence[Ceiling]) -> Table:
    compute = {ceiling.name: ceiling.rate for ceiling in ceilings if ceiling.kind == "flops"}

    def bound(point: Point) -> str | None:
        intensity, roof = _intensity(point), compute.get(point.ceiling)
        if not (intensity and roof and memory):
            return None
        return "memory" if intensity * memory.rate < roof else "compute"

    rows = [
        {name: getattr(point, name) for name in ("suite", "benchmark", "variant", "path", "ceiling_share")}
        | {"ceiling": point.ceiling or None}
        | {"params": show_params(point.params), "intensity": _intensity(point), "bound": bound(point)}
        | {f"{kind}_rate": point.rates.get(kind) for kind in ("flops", "bytes")}
        | {"source": point.run.source}
        for point in sorted(points, key=lambda point: -(point.ceiling_share or 0))
    ]
    columns = [
        Column("suite", "Suite", shown=False),
        Column("benchmark", "Benchmark"),
        Column("variant", "Variant", "variant", link="path"),
        Column("params", "Params"),
        Column("intensity", _INTENSITY.title, "number"),
        *(
            Column(f"{kind}_rate", RATES[kind].title, "quantity", RATES[kind].unit)
            for kind in ("flops", "bytes")
        ),
        Column("ceiling", "Ceiling"),
        Column("ceiling_share", "Reached", "share"),
        Column("bound", "Roof"),
        Column("source", "Source"),
    ]
    return Table("results", "Results", columns, rows)


def roofline(scope: Scope) -> View:
    view, library = scope.view, scope.library
    measured = Counter(device_id for device_id, _ in library.ceilings)
    if not measured:
        return scope.nothing("A roofline needs a device's measured ceilings. Run this on it:", _MEASURE_THEM)
    others = [item for item in scope.benchmarks if item["suite"] != SUITE]
    scope.selection = replace(
        scope.selection, suites=[s for s in scope.selection.suites if s != SUITE], benchmarks=()
    )
    scope.pick_suite(others, optional=True)
    device_id = pick_device(scope, library.ranked_devices(measured))
    loaded = [point for point in scope.load(all_devices=False) if point.suite != SUITE]
    own = filter_variants(scope, with_speedups([p for p in loaded if p.ceiling or "flops" in (p.work or ())]))
    ceilings = sorted(
        (c for key, c in library.ceilings.items() if key[0] == device_id), key=lambda c: -c.rate
    )
    compute = [ceiling for ceiling in ceilings if ceiling.kind == "flops"]
    memory = next((c for c in ceilings if c.kind == "bytes" and c.name not in _BUS), None)
    placed = [point for point in own if _intensity(point)]
    if memory and compute:
        view.charts.append(_roofline(scope, placed, memory, compute))
    else:
        view.notes.append(
            Note("The roof needs a memory and a compute ceiling of this device.", _MEASURE_THEM)
        )
    if not placed:
        view.notes.append(
            Note("Only results that declare both flops and bytes have a place on the roofline.")
        )
    if bounded := [point for point in own if point.ceiling_share]:
        view.charts.append(_nearest(scope, bounded))
    view.stats += [Stat(ceiling.name, _show(ceiling)) for ceiling in ceilings]
    view.stats += status_stats([point for point in own if point.status != "skipped"])
    shown = [point for point in own if point.ceiling_share or _intensity(point)]
    view.tables.append(_table(shown, memory, ceilings))
    return scope.finish(shown)
