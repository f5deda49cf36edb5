"""What is here, and what is new?"""

from functools import partial
from typing import Any

from .. import clock
from ..store import runs
from ..store.selection import Selection
from ..tabular import Column, Table
from .charts import Chart
from .facets import first_chart
from .library import Library
from .params import grouped
from .point import with_speedups
from .scope import headline, prominence
from .view import address

MOST_SUITES, RECENT_RUNS, HEADLINE_POINTS = 6, 6, 1000


def _headline_chart(library: Library, benchmarks: list[dict[str, Any]]) -> Chart:
    first = headline(benchmarks)
    points, _ = library.points(Selection([first["suite"]], [first["benchmark"]]), HEADLINE_POINTS)
    return first_chart(library, with_speedups(points)) or Chart("No measurements", [])


def overview(library: Library) -> dict[str, Any]:
    counts = grouped(library.device_counts, lambda count: count["device_id"])
    devices = [
        device
        | {
            "short_name": library.devices[device["id"]].name,
            "results": sum(count["results"] for count in own),
            "at": clock.to_iso(max(count["at"] for count in own)),
        }
        for device in library.device_details
        if (own := counts.get(device["id"]))
    ]
    devices.sort(
        key=lambda device: (device["kind"] != "cpu", not device["example"], device["results"]), reverse=True
    )
    suites = sorted(
        grouped(library.benchmarks, lambda item: item["suite"]).items(),
        key=lambda pair: max(map(prominence, pair[1])),
        reverse=True,
    )
    return {
        "devices": devices,
        "suites": [
            {
                "name": name,
                "benchmarks": own,
                "chart": library.remember("headline", name, partial(_headline_chart, library, own))
                if index < MOST_SUITES
                else None,
            }
            for index, (name, own) in enumerate(suites)
        ],
        "examples": any(device["example"] for device in devices),
        "runs": runs.list_runs(library.connection, RECENT_RUNS)["items"],
    }


def benchmarks_table(library: Library) -> Table:
    rows = [
        item | {"path": address("/explore", {"suite": item["suite"], "benchmark": item["benchmark"]})}
        for item in library.benchmarks
    ]
    columns = [
        Column("suite", "Suite"),
        Column("benchmark", "Benchmark", link="path"),
        Column("variants", "Variants", "number"),
        Column("cases", "Cases", "number"),
        Column("at", "Latest (UTC)", "moment"),
    ]
    return Table("benchmarks", "All benchmarks", columns, rows, page_length=7)
