"""Finds suites, installed or in a user's file, and turns a request into a list of steps."""

import importlib.util
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from warpboard.bench import refuse_unknown
from warpboard.errors import InputError
from warpboard.params import Params, params_key
from warpboard.suite import Benchmark, Extension, Suite

from .request import Request


@dataclass(frozen=True)
class Step:
    """One benchmark at one set of params. Its variants are measured together."""

    target: str
    benchmark: Benchmark
    params: Params


def installed_suites() -> list[str]:
    return sorted(entry_points(group="warpboard.suites").names)


def _installed(name: str) -> Suite:
    for point in entry_points(group="warpboard.suites", name=name):
        suite: Suite = point.load()
        return suite
    raise InputError(f"no suite is named {name!r}; installed: {', '.join(installed_suites())}")


def _from_file(path: Path) -> list[Benchmark]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    spec = importlib.util.spec_from_file_location(f"warpboard_suite_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.resolve().parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == spec.origin
        ]
        where = f"{path}, line {lines[-1]}" if lines else path
        lacks_cupy = isinstance(error, ImportError) and error.name == "cupy"
        advice = ". It needs a GPU and CuPy: see `warpboard doctor`" if lacks_cupy else ""
        raise InputError(f"{where}: {type(error).__name__}: {error}{advice}") from None
    found: dict[tuple[str, str], Benchmark] = {}
    for item in vars(module).values():
        if isinstance(item, Suite):
            found |= {(item.name, name): benchmark for name, benchmark in item.benchmarks.items()}
        elif isinstance(item, Extension):
            offered = _installed(item.suite).benchmarks
            refuse_unknown("benchmark", [item.benchmark], offered)
            extended = found.get((item.suite, item.benchmark), offered[item.benchmark])
            found[item.suite, item.benchmark] = replace(
                extended, extensions=(*extended.extensions, item.declare)
            )
    if not found:
        raise InputError(f"{path} declares no benchmark: make a `Suite`, or use `extend`")
    return list(found.values())


def load_benchmarks(target: str) -> list[Benchmark]:
    return (
        _from_file(Path(target)) if target.endswith(".py") else list(_installed(target).benchmarks.values())
    )


def _steps_of(cases: Iterable[tuple[Any, ...]], steps: list[Step]) -> list[Step]:
    families: defaultdict[object, dict[int, set[object]]] = defaultdict(dict)
    for index, step in enumerate(steps):
        families[step.benchmark.suite, step.benchmark.name][index] = set(params_key(step.params))
    needed: set[int] = set()
    for suite, benchmark, _, params in cases:
        family = families[suite, benchmark]
        # A benchmark may rewrite a param, such as a file's name. Any of its steps may then hold the case.
        needed.update([index for index, own in family.items() if own.issubset(params)] or family)
    return [steps[index] for index in sorted(needed)]


def plan(request: Request) -> list[Step]:
    targets = dict.fromkeys(request.targets or installed_suites())
    found = [(target, benchmark) for target in targets for benchmark in load_benchmarks(target)]
    refuse_unknown("benchmark", request.benchmarks, [benchmark.name for _, benchmark in found])
    chosen = [pair for pair in found if not request.benchmarks or pair[1].name in request.benchmarks]
    known = [name for _, benchmark in chosen for name in benchmark.param_names]
    refuse_unknown("param", [name for names in request.overrides for name in names], known)
    steps = [
        Step(target, benchmark, params)
        for target, benchmark in chosen
        for params in benchmark.grid(request.preset, request.overrides)
    ]
    if request.shard:
        index, count = request.shard
        steps = steps[index::count]
    return steps if request.cases is None else _steps_of(request.cases, steps)
