"""`warpboard list`."""

import inspect
import math
from collections.abc import Collection, Iterator, Sequence

from warpboard.bench import Bench
from warpboard.params import Params, expand, format_value
from warpboard.suite import PRESETS, Benchmark

from .catalog import installed_suites, load_benchmarks
from .request import Request
from .rig import Rig


def _variants(benchmark: Benchmark, rig: Rig) -> str:
    """A benchmark names its variants only when it is called, so it is called with its first params."""
    for params in benchmark.grid("quick", {})[:1]:
        bench = Bench(rig, "quick", params, {})
        try:
            for declare in (benchmark.declare, *benchmark.extensions):
                declare(bench, **params)
        except Exception as error:
            return f"unknown here ({error})"
        names = dict.fromkeys(variant.name for variant in bench.variants.values())
        return ", ".join(f"{name} (baseline)" if name == benchmark.baseline else name for name in names)
    return ""


def _as_options(grid: list[Params]) -> str:
    """In the form that `--param` takes. Unless every combination is there, those that vary go together."""

    def values_of(names: Sequence[str]) -> Collection[str]:
        having = (params for params in grid if params.keys() >= set(names))
        return dict.fromkeys("x".join(format_value(params[name]) for name in names) for params in having)

    groups = [[name] for name in dict.fromkeys(name for params in grid for name in params)]
    varying = [name for (name,) in groups if len(values_of([name])) > 1]
    if 0 < len(values_of(varying)) < math.prod(len(values_of([name])) for name in varying):
        groups = [varying, *([name] for (name,) in groups if name not in varying)]
    return " ".join(f"{','.join(names)}={','.join(values_of(names))}" for names in groups)


def _details(benchmark: Benchmark, rig: Rig) -> Iterator[tuple[str, str]]:
    yield "variants", _variants(benchmark, rig)
    for preset in PRESETS:
        yield preset, _as_options(benchmark.grid(preset, {}))
    yield "choices", _as_options(expand(benchmark.choices))
    yield "per variant", ", ".join(benchmark.variant_params)


def print_benchmarks(targets: list[str]) -> None:
    benchmarks = [
        benchmark for target in targets or installed_suites() for benchmark in load_benchmarks(target)
    ]
    rig = Rig(Request(timer="wall"))
    for benchmark in benchmarks:
        # A `partial` has a docstring too, but not the benchmark's.
        about = inspect.getdoc(benchmark.declare) if inspect.isfunction(benchmark.declare) else None
        summary = about.splitlines()[0] if about else ""
        print(f"{benchmark.suite}/{benchmark.name}  {summary}".rstrip())
        for heading, text in _details(benchmark, rig):
            if text:
                print(f"  {heading + ':':<13}{text}")
