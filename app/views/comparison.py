"""A comparison as tables and a chart."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from warpboard.params import format_params
from warpboard.regression.report import case_label, format_change, format_interval, full_reason, notable
from warpboard.units import format_quantity

from ..tabular import Column, Row, Rows, Table
from .charts import Chart, hover, row_axis, rule
from .colours import BAD, GOOD, NEUTRAL
from .view import result_path

Data = Mapping[str, Any]
CHARTED = 20
VERDICT_COLOURS = {"slower": BAD, "faster": GOOD, "unsure": "#c9a20e", "same": NEUTRAL}


class ChangeColumn(Column):
    """Holds a ratio, and shows it as a change."""

    def show(self, value: Any) -> str:
        return format_change(value)


def figure(value: float | None, unit: str) -> float | str | None:
    """For a column of seconds, in which other units are spelt out."""
    return value if unit == "s" or value is None else format_quantity(value, unit)


def _case_row(comparison: Data, case: Data) -> Row:
    low, high = case["interval"] or (None, None)
    return {
        **case,
        "case": case_label(case),
        "href": result_path(comparison["new"]["id"], case["position"]),
        "base": figure(case["base"], case["unit"]),
        "new": figure(case["new"], case["unit"]),
        "low": low,
        "high": high,
        "verdict": case["verdict"] if case["status"] == "ok" else case["status"],
        "reason": full_reason(case),
    }


def cases_table(comparison: Data) -> Table:
    columns = [
        Column("case", "Case", "prose", link="href"),
        Column("device", "Device", shown=len(comparison["devices"]) > 1),
        Column("verdict", "Verdict", "badge"),
        Column("base", "Base", "quantity", "s"),
        Column("new", "New", "quantity", "s"),
        ChangeColumn("ratio", "Change", "ratio"),
        ChangeColumn("low", "At least", "ratio"),
        ChangeColumn("high", "At most", "ratio"),
        Column("reason", "Reason", "prose"),
    ]
    rows = Rows(comparison["cases"], partial(_case_row, comparison))
    return Table("cases", "Cases", columns, rows, "Worst first")


def other_tables(comparison: Data) -> dict[str, Table]:
    """The lists of a comparison that have anything in them, by name."""
    columns = [
        Column("benchmark", "Benchmark"),
        Column("variant", "Variant"),
        Column("params", "Params"),
        Column("device", "Device"),
        Column("status", "Status", "badge"),
        Column("since", "Since"),
        Column("message", "Message", "prose"),
    ]

    def row(case: Data) -> Row:
        since = {True: "this run", False: "before"}.get(case.get("newly", ""))
        return {**case, "params": format_params(case["params"]), "since": since}

    titles = {"broken": "Wrong or failed", "missing": "Missing from the new run", "added": "Added"}
    tables = {
        name: Table(name, title, columns, list(map(row, comparison[name])), page_length=10)
        for name, title in titles.items()
    }
    sides = [Column("name", "What"), Column("base", "Base", "prose"), Column("new", "New", "prose")]
    tables["environment"] = Table(
        "environment", "What else differs", sides, comparison["environment"], sortable=False
    )
    return {name: table for name, table in tables.items() if table.rows}


def changes_chart(comparison: Data) -> Chart | None:
    shown = [case for case in notable(comparison) if case["judged"]][:CHARTED]
    if not shown:
        return None
    traces = []
    for verdict, colour in VERDICT_COLOURS.items():
        if own := {index: case for index, case in enumerate(shown) if case["verdict"] == verdict}:
            cases = list(own.values())
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": verdict,
                    "x": [case["ratio"] for case in cases],
                    "y": list(own),
                    "error_x": {
                        "array": [case["interval"][1] - case["ratio"] for case in cases],
                        "arrayminus": [case["ratio"] - case["interval"][0] for case in cases],
                        "color": colour,
                    },
                    "marker": {"color": colour, "size": 9},
                    "hoverinfo": "text",
                    "hovertext": [
                        hover(
                            case_label(case), format_change(case["ratio"]), format_interval(case["interval"])
                        )
                        for case in cases
                    ],
                    "customdata": [result_path(comparison["new"]["id"], case["position"]) for case in cases],
                }
            )
    ratios = [1, *(case["ratio"] for case in shown)]
    layout = {
        "xaxis": {
            "title": {"text": "New time over base time"},
            "type": "log" if max(ratios) > 4 * min(ratios) else "linear",
        },
        "yaxis": row_axis([case_label(case) for case in shown], 56),
        "shapes": [rule("x", 1)],
    }
    subtitle = "With intervals that allow for the number of cases"
    return Chart("Changes", traces, layout, subtitle, height=130 + 24 * len(shown), wide=True)
