"""A run's results as a table for the terminal."""

from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .baseline import baseline_speedups
from .document import Run
from .params import format_params
from .units import format_main_rate, format_quantity, metric_value

_STATUS_STYLES = {"wrong": "bold red", "failed": "bold red", "skipped": "yellow"}


def print_results(run: Run, console: Console) -> None:
    results = [result.model_dump(exclude_none=True) for result in run.results]
    rows = zip(results, baseline_speedups(results), strict=True)
    for (suite, benchmark), group in groupby(rows, key=lambda row: (row[0]["suite"], row[0]["benchmark"])):
        table = Table(title=Text(f"{suite}/{benchmark}", "bold"), title_justify="left", box=box.SIMPLE_HEAD)
        table.add_column("params", overflow="fold")
        table.add_column("variant", overflow="fold")
        for heading in ("time", "rate", "vs baseline"):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_column("", overflow="fold")
        for result, ratio in group:
            status = result["status"]
            note = (
                ", ".join(result.get("flags", ()))
                if status == "ok"
                else f"{status}: {result.get('message', '')}"
            )
            table.add_row(
                Text(format_params(result["params"])),
                Text(result["variant"]),
                format_quantity(metric_value(result, "time"), "s"),
                format_main_rate(result),
                f"{ratio:.2f}×" if ratio else "",
                Text(note, _STATUS_STYLES.get(status, "yellow")),
            )
        console.print(table)
