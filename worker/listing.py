"""`warpboard list`."""

import inspect
from collections.abc import Iterator

from warpboard.bench import Bench
from warpboard.params import Params, format_value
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
    """In the form that `--param` takes."""
    values: dict[str, dict[str, None]] = {}
    for params in grid:
        for name, value in params.items():
            values.setdefault(name, {})[format_value(value)] = None
    return " ".join(f"{name}={','.join(texts)}" for name, texts in values.items())


def _details(benchmark: Benchmark, rig: Rig) -> Iterator[tuple[str, str]]:
    yield "variants", _variants(benchmark, rig)
    for preset in PRESETS:
        yield preset, _as_options(benchmark.grid(preset, {}))
    yield (
        "choices",
        _as_options([{name: value} for name, some in benchmark.choices.items() for value in some]),
    )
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
