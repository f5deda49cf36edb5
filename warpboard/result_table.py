"""A run's results as a table for the terminal."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .baseline import baseline_speedups
from .document import FAULTS, Run
from .params import format_params
from .summary import summarise
from .units import format_main_rate, format_quantity, format_ratio, metric_value

#: A result in document form, with its `ratio` to the baseline.
Row = dict[str, Any]


def _metric(name: str, unit: str, row: Row) -> str:
    return format_quantity(metric_value(row, name), unit)


def _spread(row: Row) -> str:
    """Half the distance between the quartiles."""
    samples = row["metrics"]["time"].get("samples", ()) if metric_value(row, "time") else ()
    if len(samples) < 3:
        return ""
    summary = summarise(samples)
    return f"{(summary.high - summary.low) / 2 / summary.median:.1%}"


def _error(row: Row) -> str:
    error = row.get("check", {}).get("error")
    return f"{error:.1e}" if error else ""


_FIGURES: dict[str, Callable[[Row], str]] = {
    "time": partial(_metric, "time", "s"),
    "±": _spread,
    "rate": format_main_rate,
    "wall": partial(_metric, "wall", "s"),
    "total": partial(_metric, "total", "s"),
    "energy": partial(_metric, "energy", "J"),
    "error": _error,
    "vs baseline": lambda row: format_ratio(row["ratio"]) if row["ratio"] else "",
}


def _status(row: Row) -> Text:
    return Text.assemble((row["status"], "bold red" if row["status"] in FAULTS else "yellow"))


def _note(row: Row) -> Text:
    if row["status"] != "ok":
        return _status(row)
    lower_precision = ["lower precision"] if row.get("lower_precision") else []
    return Text(", ".join([*lower_precision, *row.get("flags", ())]), "yellow")


def _print_benchmark(name: str, rows: list[Row], console: Console) -> None:
    """The params that all rows share go into the title, and empty columns are left out."""
    common = dict(set.intersection(*({(key, repr(v)) for key, v in row["params"].items()} for row in rows)))
    shared = {key: value for key, value in rows[0]["params"].items() if key in common}
    own = [{key: value for key, value in row["params"].items() if key not in common} for row in rows]
    columns = {
        "params": [Text(format_params(params)) for params in own],
        "variant": [Text(row["variant"]) for row in rows],
        **{heading: [Text(cell(row)) for row in rows] for heading, cell in _FIGURES.items()},
        "": [_note(row) for row in rows],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for heading in shown:
        figure = heading in _FIGURES
        table.add_column(heading, justify="right" if figure else "left", no_wrap=figure, overflow="fold")
    for cells in zip(*shown.values(), strict=True):
        table.add_row(*cells)
    console.print(Text.assemble((name, "bold"), " ", format_params(shared)), table)
    told = {(row["variant"], row["message"]): row for row in rows if "message" in row}
    for (variant, message), row in told.items():
        console.print(Text.assemble(" ", variant, " ", _status(row), ": ", message), soft_wrap=True)
    console.print()


def print_results(run: Run, console: Console, all_commands: bool = False) -> None:
    """After the tables come the remedies for flags, and the commands that reproduce faults."""
    results = [result.model_dump(exclude_none=True) for result in run.results]
    benchmarks: dict[str, list[Row]] = {}
    for result, ratio in zip(results, baseline_speedups(results), strict=True):
        name = f"{result['suite']}/{result['benchmark']}"
        benchmarks.setdefault(name, []).append(result | {"ratio": ratio})
    for name, rows in benchmarks.items():
        _print_benchmark(name, rows, console)
    remedies = {name: remedy for result in results for name, remedy in result.get("flags", {}).items()}
    for name, remedy in remedies.items():
        console.print(Text.assemble((f"{name}: ", "yellow"), remedy))
    for result in results:
        if "reproduce" in result and (all_commands or result["status"] in FAULTS):
            console.print(Text(result["reproduce"]), soft_wrap=True)
