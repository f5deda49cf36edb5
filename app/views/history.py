"""Histories as charts, and change points as tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from warpboard.params import format_params, format_value
from warpboard.regression.report import case_label, format_change, format_difference
from warpboard.units import scale_for

from ..tabular import Column, Row, Table
from .charts import Chart, Trace, hover, label
from .colours import BAD, NEUTRAL, nth_colour
from .comparison import VERDICT_COLOURS, ChangeColumn, figure

Data = Mapping[str, Any]


def history_path(case: Data) -> str:
    named = {name: case[name] for name in ("suite", "benchmark", "variant")} | {"device": case["device_id"]}
    return "/history?" + urlencode(
        named | {f"param.{name}": format_value(value) for name, value in case["params"].items()}
    )


def commit_range(change: Data) -> str | None:
    old, new = ((commit or "")[:10] for commit in change["commits"].values())
    return f"{old}..{new}" if old and new and old != new else f"{new} again" if old and new else new or None


def what_else(change: Data) -> str:
    return "; ".join(map(format_difference, change["environment"] + change["telemetry"]))


def _moment(point: Data) -> str:
    return str(point["committed_at"] or point["at"])


def _path(point: Data) -> str:
    return f"/runs/{point['run_id']}/results/{point['position']}"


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
        "customdata": list(map(_path, points)),
    }


def _traces(series: Data, name: str, colour: str, divisor: float) -> list[Trace]:
    points, changes = series["points"], series["changes"]
    measured = [point for point in points if point["value"] is not None]
    heights = [point["value"] / divisor for point in measured]
    line = _marks(
        measured, heights, [label(point["commit"] or "")[:10] for point in measured], color=colour, size=5
    )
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
    machines = len({(series["device_id"], series["machine"]) for series in group}) > len(
        {series["device_id"] for series in group}
    )
    conditions = len({format_params(series["conditions"]) for series in group}) > 1
    return [
        " · ".join(
            filter(
                None,
                [
                    series["device"],
                    series["machine"] if machines else None,
                    format_params(series["conditions"]) if conditions else None,
                ],
            )
        )
        for series in group
    ]


def history_charts(histories: Sequence[Data]) -> list[Chart]:
    """One for each case, with a line for each machine and conditions."""
    groups = defaultdict(list)
    for series in histories:
        groups[series["case_id"], series["metric"], series["unit"]].append(series)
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


def change_row(change: Data) -> Row:
    """For a change that also has its series' names."""
    return {
        **change,
        "case": case_label(change),
        "href": history_path(change),
        "comparison": "/compare?" + urlencode({"base": change["previous_run_id"], "new": change["run_id"]}),
        "before": figure(change["before"], change["unit"]),
        "after": figure(change["after"], change["unit"]),
        "commits": commit_range(change),
        "else": what_else(change),
        "state": "acknowledged" if change["acknowledged"] else change["verdict"],
    }


CHANGE_COLUMNS = (
    Column("case", "Case", "prose", link="href"),
    Column("device", "Device"),
    Column("state", "State", "badge"),
    Column("before", "Before", "quantity", "s"),
    Column("after", "After", "quantity", "s"),
    ChangeColumn("ratio", "Change", "ratio", link="comparison"),
    Column("commits", "Commits", "code"),
    Column("else", "What else changed", "prose"),
)


def changes_table(histories: Sequence[Data]) -> Table:
    rows = [change_row({**series, **change}) for series in histories for change in series["changes"]]
    rows.sort(key=lambda row: row["at"], reverse=True)
    return Table(
        "changes", "Change points", [Column("at", "Run", "moment", link="comparison"), *CHANGE_COLUMNS], rows
    )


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
