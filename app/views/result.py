"""Can I trust this point?"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from warpboard.baseline import baseline_speedups
from warpboard.params import format_value
from warpboard.units import RATE_UNITS, format_quantity, format_ratio, format_share

from ..errors import NotFound
from ..store import blocks, runs
from ..store.points import Point, run_points
from ..tables.runs import cases, results
from ..tabular import Column, Table
from .charts import Chart, extremes, rule, translucent
from .library import Library
from .measures import RATE_TITLES, TIME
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


def _stats(point: Point) -> Iterator[Stat]:
    if point["time"] is not None:
        spread = " to ".join(format_quantity(point[end], "s") for end in ("time_low", "time_high"))
        detail = (
            f"median of {counted(point['sample_count'], 'sample')}; quartiles {spread}"
            if point["sample_count"]
            else "no samples were kept"
        )
        yield Stat("Time", format_quantity(point["time"], "s"), detail)
    for kind, rate in point["rates"].items():
        yield Stat(RATE_TITLES[kind], format_quantity(rate, RATE_UNITS[kind]))
    if point["speedup"] and point["variant"] != point["baseline"]:
        yield Stat(f"Against {point['baseline']}", format_ratio(point["speedup"]), "in the same run")
    if share := point["ceiling_share"]:
        yield Stat(f"Of the {point['ceiling']} ceiling", format_share(share))
    check = point.get("check")
    detail = ", ".join(f"{name} {value:.3g}" for name, value in (check or {}).items())
    if point["status"] != "ok":
        yield Stat("Status", point["status"], detail, "" if point["status"] == "skipped" else "bad")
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
    (point,) = library.enriched(run_points(connection, row, results.c.position == position, telemetry=True))
    case = {name: point[name] for name in ("suite", "benchmark")}
    family = [cases.c[name] == value for name, value in (case | {"variant": point.get("baseline")}).items()]
    point["speedup"] = baseline_speedups([point, *run_points(connection, row, *family, limit=MOST_POINTS)])[0]
    stored = blocks.read_places(connection, [(row.id, position)], samples=True)[row.id, position]
    point["metrics"] = stored["metrics"]
    (run,) = runs.describe_runs(connection, [row])
    colour = library.colours[point["variant"]]
    samples = point["metrics"].get("time", {}).get("samples", ()) if point["status"] == "ok" else ()
    params = {f"param.{name}": format_value(value) for name, value in point["params"].items()}
    return {
        "result": point,
        "run": run,
        "device": run["devices"][stored["device"]],
        "colour": colour,
        "stats": list(_stats(point)),
        "charts": _sample_charts(samples, colour) if len(samples) > 1 else [],
        "explore": address("/explore", case),
        "history": address(
            "/history", case | {"variant": point["variant"], "device": point["device_id"]} | params
        ),
    }


def samples_table(point: Point) -> Table:
    """A metric without samples has one row, with no number."""
    rows = [
        {
            "metric": name,
            "sample": number if "samples" in metric else None,
            "value": value,
            "unit": metric["unit"],
        }
        for name, metric in point["metrics"].items()
        for number, value in enumerate(metric.get("samples", [metric["value"]]), 1)
    ]
    return Table(
        "samples", "Samples", [Column(key, key) for key in ("metric", "sample", "value", "unit")], rows
    )
