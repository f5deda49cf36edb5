"""Histories as charts, and as a table to export."""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from warpboard.params import format_params
from warpboard.regression.report import case_label, format_change
from warpboard.units import scale_for

from ..tabular import Column, Table
from .changes import commit_range, what_else
from .charts import Chart, Trace, hover, label
from .colours import BAD, NEUTRAL, nth_colour
from .comparison import VERDICT_COLOURS, Data
from .params import grouped
from .view import joined, result_path


@lru_cache(maxsize=1024)
def _commit(commit: str | None) -> str:
    return label((commit or "")[:10])


def _moment(point: Data) -> str:
    return str(point["committed_at"] or point["at"])


def _marks(points: Sequence[Data], heights: Sequence[float], texts: Sequence[str], **marker: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "showlegend": False,
        "x": list(map(_moment, points)),
        "y": heights,
        "marker": marker,
        "hoverinfo": "text",
        "hovertext": texts,
        "customdata": [result_path(point["run_id"], point["position"]) for point in points],
    }


def _traces(series: Data, name: str, colour: str, divisor: float) -> list[Trace]:
    points, changes = series["points"], series["changes"]
    measured = [point for point in points if point["value"] is not None]
    heights = [point["value"] / divisor for point in measured]
    line = _marks(measured, heights, [_commit(point["commit"]) for point in measured], color=colour, size=5)
    line |= {"mode": "lines+markers", "name": label(name), "showlegend": True, "hoverinfo": "x+y+text"}
    line["line"] = {"color": colour, "width": 1}
    if any(point["provisional"] for point in measured):
        line["marker"] |= {
            "size": 7,
            "symbol": ["circle-open" if point["provisional"] else "circle" for point in measured],
        }
    traces = [line]
    if changes:
        starts = [points[change["index"]] for change in changes]
        texts = [
            hover(format_change(change["ratio"]), commit_range(change), what_else(change))
            for change in changes
        ]
        colours = [
            NEUTRAL if change["acknowledged"] else VERDICT_COLOURS[change["verdict"]] for change in changes
        ]
        heights = [point["value"] / divisor for point in starts]
        traces.append(_marks(starts, heights, texts, color=colours, size=12, symbol="diamond"))
    # On an axis of their own, since they have no time.
    if unmeasured := [point for point in points if point["status"] != "ok"]:
        colours = [NEUTRAL if point["status"] == "skipped" else BAD for point in unmeasured]
        texts = [hover(point["status"], name) for point in unmeasured]
        traces.append(
            _marks(unmeasured, [0] * len(texts), texts, color=colours, size=9, symbol="x") | {"yaxis": "y2"}
        )
    return traces


def _series_names(group: Sequence[Data]) -> list[str]:
    """The device, and what else tells the series apart."""
    machines = {(series["device_id"], series["machine"]) for series in group}
    by_machine = len(machines) > len(dict(machines))
    conditions = [format_params(series["conditions"]) for series in group]
    return [
        joined(series["device"], by_machine and series["machine"], len(set(conditions)) > 1 and own)
        for series, own in zip(group, conditions, strict=True)
    ]


def history_charts(histories: Sequence[Data]) -> list[Chart]:
    """One for each case, with a line for each machine and conditions."""
    groups = grouped(histories, itemgetter("case_id", "metric", "unit"))
    charts = []
    for (_, metric, unit), group in groups.items():
        largest = max(point["value"] or 0 for series in group for point in series["points"])
        divisor, scaled_unit = scale_for(largest, unit)
        names = _series_names(group)
        traces = [
            trace
            for index, series in enumerate(group)
            for trace in _traces(series, names[index], nth_colour(index), divisor)
        ]
        layout = {
            "xaxis": {"type": "date"},
            "yaxis": {"title": {"text": label(f"{metric}, {scaled_unit}")}},
            "yaxis2": {"overlaying": "y", "visible": False, "range": [-0.04, 1], "fixedrange": True},
            "showlegend": len(group) > 1,
        }
        subtitle = names[0] if len(group) == 1 else ""
        charts.append(
            Chart(case_label(group[0]), traces, layout, subtitle, height=320, wide=len(groups) == 1)
        )
    return charts


def points_table(histories: Sequence[Data]) -> Table:
    keys = ("suite", "benchmark", "variant", "params", "device", "machine", "conditions", "run_id", "at")
    keys_and_figures = (*keys, "commit", "status", "provisional", "metric", "value", "unit", "low", "high")
    rows = [
        {
            **series,
            **point,
            "params": format_params(series["params"]),
            "conditions": format_params(series["conditions"]),
        }
        for series in histories
        for point in series["points"]
    ]
    return Table("history", "History", [Column(key, key) for key in keys_and_figures], rows)
