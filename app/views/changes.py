"""Change points as rows of a table."""

from collections.abc import Sequence

from warpboard.params import format_value
from warpboard.regression.report import case_label, format_difference

from ..tabular import Column, Row, Table
from .comparison import ChangeColumn, Data, figure
from .view import address


def history_path(case: Data) -> str:
    named = {name: case[name] for name in ("suite", "benchmark", "variant")} | {"device": case["device_id"]}
    params = {f"param.{name}": [format_value(value)] for name, value in case["params"].items()}
    return address("/history", named | params)


def commit_range(change: Data) -> str | None:
    old, new = ((commit or "")[:10] for commit in change["commits"].values())
    return f"{old}..{new}" if old and new and old != new else f"{new} again" if old and new else new or None


def what_else(change: Data) -> str:
    return "; ".join(map(format_difference, change["environment"] + change["telemetry"]))


def change_row(change: Data) -> Row:
    """For a change that also has its series' names."""
    return {
        **change,
        "case": case_label(change),
        "href": history_path(change),
        "comparison": address("/compare", {"base": change["previous_run_id"], "new": change["run_id"]}),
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
