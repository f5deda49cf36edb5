"""Is the GPU worth the copy?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from warpboard.units import format_ratio, format_share

from ..tabular import Column, Row, Table
from .offload_charts import PHASES, speedups, stacks
from .params import grouped
from .results_table import status_stats
from .scope import MOST_POINTS, Scope
from .transfers import Offload, find_cpus, find_offloads, has_transfers, phases_of, total_of
from .view import Note, Stat, View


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
    last = next((point for point in reversed(offload.points) if offload.cpu(point)), offload.points[-1])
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
        cpu, phases = offload.cpu(point), phases_of(point)
        staying = phases["execution"] and phases["execution"] + (phases["d2h"] or 0)
        rows.append(
            {"size": offload.axis.number(point) or offload.axis.tick(point), "path": point.path}
            | phases
            | {
                "total": total_of(point),
                "cpu": cpu and cpu.time,
                "cpu_variant": cpu and cpu.variant,
                "cpu_path": cpu and cpu.path,
            }
            | {"speedup": offload.speedup(point, True), "speedup_execution": offload.speedup(point, False)}
            | {
                "speedup_resident": cpu.seconds / staying if cpu and staying else None,
                "source": point.run.source,
            }
        )
    columns = [
        Column("size", offload.axis.title, "number"),
        *(Column(key, name, "quantity", "s") for key, (name, _) in PHASES.items()),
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
            "benchmark": (first := offload.points[0]).benchmark,
            "path": scope.link("/offload", suite=first.suite, benchmark=first.benchmark, gpu=_key(offload)),
            "variant": first.variant,
            "device": first.device.name,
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
    gpu = [point for point in scope.admitted(everything) if not point.device.is_cpu]
    copied = [point for point in gpu if total_of(point)]
    copied.sort(key=lambda point: point.benchmark != benchmark)
    cpus = find_cpus(scope, copied, everything)
    offloads = {
        name: find_offloads(points, cpus) for name, points in grouped(copied, lambda p: p.benchmark).items()
    }
    if not (own := {_key(item): item for item in offloads.get(benchmark, [])}):
        return scope.nothing()
    chosen = own[scope.choices.one("gpu", "GPU variant", {key: key for key in own})]
    first = chosen.points[0]
    colour = scope.library.colours[first.variant]
    view.charts.append(stacks(chosen, colour))
    if chosen.cpu_name:
        view.charts.append(speedups(chosen, colour))
    else:
        view.notes.append(Note("These results' runs have no CPU variant of the same cases to compare with."))
    same = attrgetter("benchmark", "variant", "device")
    view.stats += [*_stats(chosen), *status_stats([point for point in gpu if same(point) == same(first)])]
    view.tables += [
        _sizes(chosen),
        _break_evens(scope, [item for name in sorted(offloads) for item in offloads[name]]),
    ]
    return scope.finish(chosen.points)
