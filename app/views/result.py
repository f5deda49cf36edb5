"""Can I trust this point?"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from warpboard.units import RATE_UNITS, format_quantity, format_ratio, format_share

from ..errors import NotFound
from ..store import blocks, runs
from ..store.points import read_results, run_rows
from ..tables.runs import cases, results
from ..tabular import Column, Table
from .changes import history_path
from .charts import Chart, extremes, rule, translucent
from .library import Library
from .measures import RATE_TITLES, TIME
from .point import Point, with_speedups
from .scope import MOST_POINTS
from .view import Stat, address, counted

MOST_DRAWN_SAMPLES = 2000


def _sample_charts(samples: Sequence[float], colour: str) -> list[Chart]:
    values = np.array(samples)
    divisor, axis = TIME.axis([values.min(), values.max()], "linear")
    axis |= {"rangemode": "normal"}
    values /= divisor
    order = np.array(extremes(samples, MOST_DRAWN_SAMPLES))
    subtitle = (
        "Drift and steps show here" if len(order) == len(values) else "Each stretch's fastest and slowest"
    )
    sequence = {"mode": "markers", "x": (order + 1).tolist(), "y": values[order].tolist(), "hoverinfo": "x+y"}
    sequence["marker"] = {"color": colour, "size": 6 if len(order) < 200 else 3}
    layout = {"xaxis": {"title": {"text": "sample"}}, "yaxis": axis, "showlegend": False}
    charts = [
        Chart(
            "Samples in order",
            [sequence],
            layout | {"shapes": [rule("y", float(np.median(values)), "median")]},
            subtitle,
            250,
        )
    ]
    if np.ptp(values) > 1e-9 * values.max():
        counts, edges = np.histogram(values, min(60, 4 + int(1.5 * len(values) ** 0.5)))
        bars = {
            "type": "bar",
            "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
            "y": counts.tolist(),
            "hoverinfo": "x+y",
        }
        layout = {"xaxis": axis, "yaxis": {"title": {"text": "samples"}}, "bargap": 0.06, "showlegend": False}
        bars["marker"] = {"color": translucent(colour, 0.75)}
        charts.append(Chart("Distribution", [bars], layout, "Two peaks mean two behaviours", 250))
    return charts


def _stats(point: Point, sample_count: int, check: dict[str, float] | None) -> Iterator[Stat]:
    if point.time is not None:
        spread = " to ".join(format_quantity(end, "s") for end in (point.time_low, point.time_high))
        detail = (
            f"median of {counted(sample_count, 'sample')}; quartiles {spread}"
            if sample_count
            else "no samples were kept"
        )
        yield Stat("Time", format_quantity(point.time, "s"), detail)
    for kind, rate in point.rates.items():
        yield Stat(RATE_TITLES[kind], format_quantity(rate, RATE_UNITS[kind]))
    if point.speedup and point.variant != point.baseline:
        yield Stat(f"Against {point.baseline}", format_ratio(point.speedup), "in the same run")
    if share := point.ceiling_share:
        yield Stat(f"Of the {point.ceiling} ceiling", format_share(share))
    detail = ", ".join(f"{name} {value:.3g}" for name, value in (check or {}).items())
    if point.status != "ok":
        yield Stat("Status", point.status, detail, "" if point.status == "skipped" else "bad")
    else:
        yield (
            Stat("Check", "none recorded", tone="warn")
            if check is None
            else Stat("Check", "passed", detail, "good")
        )


def result_view(library: Library, run_id: str, position: int) -> dict[str, Any]:
    connection = library.connection
    row = runs.find_run(connection, run_id)
    if not 0 <= position < sum(row.summary["counts"].values()):
        raise NotFound(f"run {run_id} has no result {position}")
    rows = run_rows(connection, row.id, results.c.position == position)
    (result,), (point,) = read_results(connection, rows), library.read(rows)
    family = (
        cases.c.suite == point.suite,
        cases.c.benchmark == point.benchmark,
        cases.c.variant == point.baseline,
    )
    point, *_ = with_speedups(
        [point, *library.read(run_rows(connection, row.id, *family, limit=MOST_POINTS))]
    )
    stored = blocks.read_places(connection, [(row.id, position)], samples=True)[row.id, position]
    result |= {"metrics": stored["metrics"], "device_name": point.device.name, "path": point.path}
    result |= {"speedup": point.speedup, "ceiling_share": point.ceiling_share}
    (run,) = runs.describe_runs(connection, [row])
    colour = library.colours[point.variant]
    samples = stored["metrics"].get("time", {}).get("samples", ()) if point.status == "ok" else ()
    return {
        "result": result,
        "run": run,
        "device": run["devices"][stored["device"]],
        "colour": colour,
        "stats": list(_stats(point, result["sample_count"], result.get("check"))),
        "charts": _sample_charts(samples, colour) if len(samples) > 1 else [],
        "explore": address("/explore", {"suite": point.suite, "benchmark": point.benchmark}),
        "history": history_path(result),
    }


def samples_table(result: dict[str, Any]) -> Table:
    """A metric without samples has one row, with no number."""
    rows = [
        {
            "metric": name,
            "sample": number if "samples" in metric else None,
            "value": value,
            "unit": metric["unit"],
        }
        for name, metric in result["metrics"].items()
        for number, value in enumerate(metric.get("samples", [metric["value"]]), 1)
    ]
    return Table(
        "samples", "Samples", [Column(key, key) for key in ("metric", "sample", "value", "unit")], rows
    )
