"""Is the GPU worth the copy?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from warpboard.units import format_quantity, format_ratio, format_share

from ..tabular import Column, Row, Table
from .axes import grouped, show_params
from .charts import Chart, hover, label, row_axis, translucent
from .colours import NEUTRAL, PALETTE
from .lines import Line, source_of
from .measures import Measure
from .plot import Plot
from .results_table import status_stats
from .scope import MOST_POINTS, Scope
from .transfers import Offload, find_offloads, has_transfers, pair_with_cpu, phases_of, total_of
from .view import Note, Stat, View

MOST_BARS = 24
_PHASES = {"h2d": ("HtoD", PALETTE[5]), "execution": ("Execution", PALETTE[3]), "d2h": ("DtoH", PALETTE[6])}


def _stacks(offload: Offload, colour: str) -> Chart:
    """Sizes span many decades, so each pair of bars has its own scale."""
    points = offload.points[:: len(offload.points) // MOST_BARS + 1]
    totals = [total_of(point) or 0 for point in points]
    sums = [sum(filter(None, phases_of(point).values())) for point in points]
    cpu = [point["cpu"]["time"] if point["cpu"] else 0 for point in points]
    scales = [max(ends) for ends in zip(totals, sums, cpu, strict=True)]

    def bars(
        name: str, fill: str, seconds: Sequence[float | None], on_cpu: bool = False
    ) -> dict[str, object]:
        shown = [(row, value) for row, value in enumerate(seconds) if value]
        return {
            "type": "bar",
            "orientation": "h",
            "name": label(name),
            "y": [row + (0.19 if on_cpu else -0.19) for row, _ in shown],
            "x": [value / scales[row] for row, value in shown],
            "width": 0.34,
            "marker": {"color": fill},
            "customdata": [(points[row]["cpu"] if on_cpu else points[row])["path"] for row, _ in shown],
            "hovertext": [
                hover(name, show_params(points[r]["params"]), format_quantity(v, "s")) for r, v in shown
            ],
            "hoverinfo": "text",
        }

    traces = [bars(name, fill, [phases_of(p)[key] for p in points]) for key, (name, fill) in _PHASES.items()]
    rest = [total - part if total > 1.02 * part else None for total, part in zip(totals, sums, strict=True)]
    traces.append(
        bars(
            "Rest of the total" if any(sums) else "Overlapped copies and work",
            translucent(colour, 0.45) if any(sums) else colour,
            rest,
        )
    )
    traces.append(bars(offload.cpu_name, NEUTRAL, cpu, on_cpu=True))
    ends = [(row - 0.19, max(totals[row], sums[row]), totals[row]) for row in range(len(points))]
    ends += [(row + 0.19, seconds, seconds) for row, seconds in enumerate(cpu) if seconds]
    traces.append(
        {
            "mode": "text",
            "showlegend": False,
            "hoverinfo": "skip",
            "x": [length / scales[round(y)] for y, length, _ in ends],
            "y": [y for y, *_ in ends],
            "text": [f"  {format_quantity(seconds, 's')}" for *_, seconds in ends],
            "textposition": "middle right",
            "cliponaxis": False,
        }
    )
    layout = {
        "barmode": "stack",
        "showlegend": True,
        "margin": {"r": 60},
        "xaxis": {"visible": False, "range": [0, 1], "fixedrange": True},
        "yaxis": row_axis([offload.axis.tick(point) for point in points]),
    }
    subtitle = f"GPU above, CPU below. Each {offload.axis.title or 'case'} is scaled to its slower side."
    return Chart(
        "Where the time goes",
        [t for t in traces if t["x"]],
        layout,
        subtitle,
        max(180, 30 + 38 * len(points)),
    )


def _speedups(offload: Offload, colour: str) -> Chart:
    lines = [
        Line(
            name,
            colour,
            [point | {"gain": offload.speedup(point, transfers)} for point in offload.points],
            style,
        )
        for style, (name, transfers) in enumerate((("With transfers", True), ("Execution only", False)))
    ]
    gain = Measure("Speed-up over the CPU", "×", lambda point: point["gain"])
    plot = Plot(
        offload.axis, gain, y_scale="log" * (len(offload.points) > 1), marks=lambda _: [(1, "break-even")]
    )
    return plot.chart(gain.title, lines, f"Against {offload.cpu_name}")


def _stats(offload: Offload) -> Iterator[Stat]:
    for title, transfers in (("with transfers", True), ("without transfers", False)):
        point, relapses = offload.break_even(transfers)
        if point and offload.axis.names:
            smallest = point is offload.points[0]
            detail = "but loses at a larger size" if relapses else "and at every larger size"
            value = f"{offload.axis.title} = {offload.axis.tick(point)}"
            yield Stat(
                f"First wins {title}",
                value,
                "the smallest measured, " * smallest + detail,
                "warn" if relapses else "",
            )
        elif offload.first_win(transfers) == "never":
            yield Stat(f"First wins {title}", "never", "at no measured size", "warn")
    last = next((point for point in reversed(offload.points) if point["cpu"]), offload.points[-1])
    where = f"at {offload.axis.title} = {offload.axis.tick(last)}" if offload.axis.names else ""
    if ratio := offload.speedup(last, True):
        alone = offload.speedup(last, False)
        yield Stat(
            f"Speed-up {where}",
            format_ratio(ratio),
            f"{format_ratio(alone)} without transfers" if alone else "",
        )
    phases = phases_of(last)
    if phases["execution"] and (whole := sum(filter(None, phases.values()))) > phases["execution"]:
        yield Stat(
            f"Copying {where}", format_share(1 - phases["execution"] / whole), "of the GPU's three phases"
        )


def _sizes(offload: Offload) -> Table:
    rows: list[Row] = []
    for point in offload.points:
        cpu, phases = point["cpu"] or {}, phases_of(point)
        staying = phases["execution"] and phases["execution"] + (phases["d2h"] or 0)
        rows.append(
            {"size": offload.axis.number(point) or offload.axis.tick(point), "path": point["path"]}
            | phases
            | {
                "total": total_of(point),
                "cpu": cpu.get("time"),
                "cpu_variant": cpu.get("variant"),
                "cpu_path": cpu.get("path"),
            }
            | {"speedup": offload.speedup(point, True), "speedup_execution": offload.speedup(point, False)}
            | {
                "speedup_resident": cpu["time"] / staying if cpu and staying else None,
                "source": source_of(point),
            }
        )
    columns = [
        Column("size", offload.axis.title, "number"),
        *(Column(key, name, "quantity", "s") for key, (name, _) in _PHASES.items()),
        Column("total", "GPU total", "quantity", "s", link="path"),
        Column("cpu", "CPU", "quantity", "s", link="cpu_path"),
        Column("cpu_variant", "CPU variant", "variant"),
        Column("speedup", "With transfers", "ratio"),
        Column("speedup_resident", "Without HtoD", "ratio"),
        Column("speedup_execution", "Execution only", "ratio"),
        Column("source", "Source"),
    ]
    return Table("sizes", "Times and speed-ups", columns, rows, f"{offload.name} {offload.details}")


def _key(offload: Offload) -> str:
    return f"{offload.name} {offload.details}".strip()


def _break_evens(scope: Scope, offloads: Sequence[Offload]) -> Table:
    rows = [
        {
            "benchmark": (first := offload.points[0])["benchmark"],
            "path": scope.link(
                "/offload", suite=first["suite"], benchmark=first["benchmark"], gpu=_key(offload)
            ),
            "variant": first["variant"],
            "device": first["device_name"],
            "params": offload.details,
            "cpu": offload.cpu_name,
            "with_transfers": offload.first_win(True),
            "execution_only": offload.first_win(False),
            "best_speedup": max(
                filter(None, (offload.speedup(p, True) for p in offload.points)), default=None
            ),
        }
        for offload in offloads
        if offload.cpu_name
    ]
    columns = [
        Column("benchmark", "Benchmark", link="path"),
        Column("variant", "Variant", "variant"),
        Column("device", "Device"),
        Column("params", "Params"),
        Column("cpu", "Against"),
        Column("with_transfers", "With transfers", "number"),
        Column("execution_only", "Execution only", "number"),
        Column("best_speedup", "Best with transfers", "ratio"),
    ]
    subtitle = "The first measured size at which the GPU wins"
    return Table("break_even", "Break-even sizes of the suite", columns, rows, subtitle, page_length=25)


def offload(scope: Scope) -> View:
    view = scope.view
    if not (suitable := scope.suitable(has_transfers, "transfer times")):
        text = "No result has transfer times (the metrics h2d, d2h or total) yet. This suite measures them:"
        return scope.nothing(text, "warpboard run primitives")
    benchmark = scope.pick_benchmark(suitable)
    suite = [item["benchmark"] for item in suitable if item["suite"] in scope.selection.suites]
    small = sum(item["results"] for item in suitable if item["benchmark"] in suite) <= MOST_POINTS // 2
    scope.selection = replace(scope.selection, benchmarks=suite if small else [benchmark])
    everything = scope.load()
    gpu = [point for point in scope.admitted(everything) if point["device_kind"] != "cpu"]
    copied = [point for point in gpu if total_of(point)]
    copied.sort(key=lambda point: point["benchmark"] != benchmark)
    copied = pair_with_cpu(scope, copied, everything)
    offloads = {
        name: find_offloads(points) for name, points in grouped(copied, lambda p: p["benchmark"]).items()
    }
    if not (own := {_key(item): item for item in offloads.get(benchmark, [])}):
        return scope.nothing()
    chosen = own[scope.choices.one("gpu", "GPU variant", {key: key for key in own})]
    first = chosen.points[0]
    colour = scope.library.colours[first["variant"]]
    view.charts.append(_stacks(chosen, colour))
    if chosen.cpu_name:
        view.charts.append(_speedups(chosen, colour))
    else:
        view.notes.append(Note("These results' runs have no CPU variant of the same cases to compare with."))
    same = ("benchmark", "variant", "device_id")
    view.stats += [*_stats(chosen), *status_stats([p for p in gpu if all(p[k] == first[k] for k in same)])]
    view.tables += [
        _sizes(chosen),
        _break_evens(scope, [item for name in sorted(offloads) for item in offloads[name]]),
    ]
    return scope.finish(chosen.points)
