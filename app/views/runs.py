"""The list of runs, and one run."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from warpboard.params import format_params

from ..store import catalog, originals, runs
from ..store.points import run_rows
from ..tables.runs import STATUSES, cases, results
from ..tabular import Column, Table
from .facets import first_chart
from .library import Library
from .params import grouped
from .point import with_speedups
from .results_table import results_table
from .view import Choices, Note, address

MOST_RESULTS = 2000


def runs_table(described: Sequence[dict[str, Any]]) -> Table:
    rows = [
        {name: run.get(name) for name in ("id", "at", "host", "note")}
        | {name: run.get("source", {}).get(name) for name in ("branch", "commit", "dirty")}
        | {
            "suites": ", ".join(run["suites"]),
            "devices": ", ".join(device["label"] for device in run["devices"].values()),
            "tags": format_params(run.get("tags", {}) | run["added_tags"]),
        }
        | {status: run["counts"].get(status, 0) for status in STATUSES}
        for run in described
    ]
    keys = ("id", "at", "suites", "devices", "host", "branch", "commit", "dirty", *STATUSES, "tags", "note")
    return Table("runs", "Runs", [Column(key, key) for key in keys], rows)


def run_view(library: Library, run_id: str, choices: Choices, whole: bool = False) -> dict[str, Any]:
    """Unless `whole`, a huge run comes in parts, which the control `from` steps through."""
    connection = library.connection
    row = runs.find_run(connection, run_id)
    (run,) = runs.describe_runs(connection, [row])
    benchmarks = catalog.benchmarks_in(connection, [row.id])
    where = []
    if name := choices.one("benchmark", "Benchmark", {"": "All"} | {name: name for _, name in benchmarks}):
        where.append(cases.c.benchmark == name)
    if status := choices.one("status", "Status", {"": "All"} | {name: name for name in run["counts"]}):
        where.append(results.c.status == STATUSES.index(status))
    count = sum(run["counts"].values())
    if parted := not whole and count > MOST_RESULTS:
        parts = {str(start): f"{start + 1:,}" for start in range(0, count, MOST_RESULTS)}
        where.append(results.c.position >= int(choices.one("from", "From result", parts)))
    points = library.read(run_rows(connection, row.id, *where, limit=MOST_RESULTS if parted else None))
    notes = []
    if parted:
        notes.append(
            Note(f"This run is shown {MOST_RESULTS:,} results at a time. Its CSV file has them all.")
        )
    else:
        # In parts, a baseline may lie in another.
        points = with_speedups(points)
    largest = max(grouped(points, attrgetter("suite", "benchmark")).values(), key=len, default=[])
    return {
        "run": run,
        "original": originals.original_name(connection, row.id),
        "charts": [
            {
                "suite": suite,
                "benchmark": name,
                "path": address("/explore", {"suite": suite, "benchmark": name, "run": run_id}),
            }
            for suite, name in benchmarks
        ],
        "chart": None if parted else first_chart(library, largest, run_id),
        "controls": choices.controls,
        "notes": notes,
        "table": results_table(points),
        "colours": library.colours_of(points),
    }
