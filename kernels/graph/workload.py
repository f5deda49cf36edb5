"""The graph that a benchmark's params name: generated, or read from a file."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from warpboard import Bench, InputError

from ..common.arrays import array_module
from ..common.params import file_label
from .files import READERS, read_arcs
from .files.arcs import Arcs
from .generators import GENERATORS
from .roots import Roots
from .structure import MAX_ARCS, MAX_VERTICES, Graph

_Made = TypeVar("_Made")

#: Below this many arcs, compiling CuPy's array operations takes longer than NumPy needs for the work.
LEAST_ARCS_FOR_GPU = 2**20
#: At the peak of building a graph and its layouts, and on the other device, which only holds copies.
BUILDING_BYTES_PER_ARC = 64
COPY_BYTES_PER_ARC = 12
BYTES_PER_VERTEX = 96
READING_BYTES_PER_FILE_BYTE = 8


def timed(make: Callable[[], _Made], bench: Bench | None = None) -> tuple[_Made, float]:
    start = time.perf_counter()
    made = make()
    if bench and bench.gpu:
        import cupy

        cupy.cuda.Device().synchronize()
    return made, time.perf_counter() - start


@dataclass
class Workload:
    graph: Graph
    #: Generating or reading the edges, and turning them into rows.
    generation_seconds: float
    construction_seconds: float

    @cached_property
    def roots(self) -> Roots:
        return Roots(self.graph)


@lru_cache(maxsize=1)
def _read_once(path: Path) -> tuple[Arcs, float]:
    """Parsing is slow, so the next benchmark gets the same arcs. A graph would crowd out later suites."""
    return timed(lambda: read_arcs(path))


def _module_for(bench: Bench, vertices: int, arcs: int) -> Any:
    """NumPy or CuPy, whichever is to hold the graph. Skips if it does not fit."""
    building, copy = (
        size * arcs + BYTES_PER_VERTEX * vertices for size in (BUILDING_BYTES_PER_ARC, COPY_BYTES_PER_ARC)
    )
    if on_gpu := bench.gpu and arcs >= LEAST_ARCS_FOR_GPU:
        bench.require_memory(gpu=building, host=copy)
    else:
        bench.require_memory(host=building)
    return array_module(on_gpu)


def _generate(bench: Bench, kind: str, scale: int, degree: int) -> Workload:
    xp = _module_for(bench, 2**scale, 2 * degree << scale)
    edges, generation = timed(lambda: GENERATORS[kind](scale, degree, xp), bench)
    graph, construction = timed(lambda: Graph.of_edges(2**scale, *edges), bench)
    if not graph.arcs:
        bench.skip("the graph has no edge: raise scale or degree")
    return Workload(graph, generation, construction)


def _read(bench: Bench, path: Path) -> Workload:
    bench.require_memory(host=READING_BYTES_PER_FILE_BYTE * path.stat().st_size)
    arcs, reading = _read_once(path)
    xp = _module_for(bench, arcs.vertices, len(arcs.sources))
    columns = (
        None if column is None else xp.asarray(column)
        for column in (arcs.sources, arcs.targets, arcs.weights)
    )
    graph, construction = timed(lambda: Graph.of_arcs(arcs.vertices, *columns), bench)
    return Workload(graph, reading, construction)


def named_workload(bench: Bench) -> Callable[[], Workload]:
    """Check the params, rewrite them to what identifies the graph, and return what loads it on first use."""
    name = str(bench.params["graph"])
    if name in GENERATORS:
        scale, degree = bench.size("scale"), 2 if name == "grid" else bench.size("degree")
        if scale >= MAX_VERTICES.bit_length() or 2 * degree << scale > MAX_ARCS:
            raise InputError(f"scale {scale} at degree {degree} is past the limit of {MAX_ARCS} arcs")
        bench.params["degree"] = degree
        make, fixed = partial(_generate, bench, name, scale, degree), ["degree"] if name == "grid" else []
    elif (path := Path(name).expanduser()).suffix.lower() in READERS:
        bench.params["graph"] = file_label(path)
        del bench.params["scale"], bench.params["degree"]
        make, fixed = partial(_read, bench, path), ["scale", "degree"]
    else:
        raise InputError(
            f"graph is {', '.join(GENERATORS)} or a file ending in {', '.join(READERS)}; not {name}"
        )
    # Otherwise one case would be measured twice.
    for param in fixed:
        if len(bench.sweep(param, [])) > 1:
            raise InputError(f"the graph {name} has its own {param}, which cannot be swept")

    @cache
    def load() -> Workload:
        workload = make()
        graph = workload.graph
        bench.info(vertices=graph.vertices, arcs=graph.arcs, directed=not graph.undirected)
        return workload

    return load
