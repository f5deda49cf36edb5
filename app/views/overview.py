"""What is here, and what is new?"""

from dataclasses import replace
from functools import partial
from typing import Any

from .. import clock
from ..store import runs
from ..store.selection import Selection
from ..tabular import Column, Table
from .axes import Axis, find_axes, grouped, settings_of
from .charts import Chart
from .facets import Facets, plot_of
from .library import Library
from .measures import find_measures
from .point import with_speedups
from .scope import Scope, headline, prominence
from .view import Choices, address, joined

MOST_SUITES, RECENT_RUNS, HEADLINE_POINTS = 6, 6, 1000


def _headline_chart(library: Library, benchmarks: list[dict[str, Any]]) -> Chart:
    suite, benchmark = (headline(benchmarks)[key] for key in ("suite", "benchmark"))
    scope = Scope(library, Selection([suite], [benchmark]), Choices())
    points = with_speedups(scope.load(HEADLINE_POINTS))
    settings, measure = settings_of(points), next(iter(find_measures(points).values()))
    plot = plot_of(scope, next(iter(find_axes(points, settings)), Axis()), measure)
    chart = next(Facets(scope, plot, settings).charts(points), Chart("No measurements", []))
    return replace(
        chart,
        title=f"{suite} / {benchmark}",
        subtitle=joined(chart.title, chart.subtitle),
        height=250,
        href=address("/explore", {"suite": suite, "benchmark": benchmark}),
    )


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
