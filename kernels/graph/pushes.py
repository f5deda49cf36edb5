"""The breadth-first searches that push from a queue, a level at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..cuda_source import ceil_div, load_kernel
from .structure import Graph
from .sweeps import BFS, CPU_KERNEL, THREADS_PER_BLOCK, CpuSweeper, cpu_threads, piece_count, usual_blocks

#: Beamer's switches: pull once the frontier has 1/ALPHA of the unexplored arcs, and push again once it
#: shrinks to 1/BETA of the vertices.
ALPHA = 15
BETA = 18


def gpu_push(graph: Graph) -> Callable[[int], Any]:
    import cupy

    kernel, most_blocks = load_kernel("graph/levels.cu", "bfs_push"), usual_blocks()
    rows = graph.on(cupy, "offsets"), graph.on(cupy, "targets")
    queue, parents = cupy.empty((2, graph.vertices), np.int32)
    length = cupy.empty(1, np.int32)

    def search(root: int) -> Any:
        parents.fill(-1)
        parents[root : root + 1].fill(root)
        queue[:1].fill(root)
        length.fill(1)
        start, end = 0, 1
        while start < end:
            blocks = min(most_blocks, ceil_div(32 * (end - start), THREADS_PER_BLOCK))
            kernel(
                (blocks,),
                (THREADS_PER_BLOCK,),
                (np.int32(start), np.int32(end), *rows, queue, length, parents),
            )
            start, end = end, int(length.get()[0])
        return parents

    return search


def _cut_by_vertices(degrees: Any, frontier: Any, pieces: int) -> tuple[Any, Any]:
    return np.arange(pieces + 1) * len(frontier) // pieces, np.zeros(pieces + 1, np.int64)


def _cut_by_arcs(degrees: Any, frontier: Any, pieces: int) -> tuple[Any, Any]:
    starts = np.concatenate(([0], np.cumsum(degrees[frontier], dtype=np.int64)))
    places = np.arange(pieces + 1) * starts[-1] // pieces
    entries = np.searchsorted(starts, places, side="right") - 1
    return entries, places - starts[entries]


def cpu_push(graph: Graph, *, by_arcs: bool = False, switching: bool = False) -> Callable[[int], Any]:
    """Threads share the frontier's vertices or, `by_arcs`, its arcs. `switching` pulls large levels."""
    from . import cpu_kernels

    sweeper, threads = CpuSweeper(BFS, graph), cpu_threads()
    pull = sweeper.step(CPU_KERNEL, 0, graph.vertices)
    rows = graph.on(np, "offsets"), graph.on(np, "targets").view(np.uint32)
    degrees = graph.on(np, "degrees")
    queues, latest = np.empty((2, graph.vertices), np.int32), np.empty(graph.vertices, bool)

    def push(frontier: Any, arcs: int, queue: Any) -> tuple[Any, int]:
        pieces = piece_count(arcs, threads)
        cut = _cut_by_arcs if by_arcs and pieces > 1 else _cut_by_vertices
        arrays = (*cut(degrees, frontier, pieces), frontier, *rows, sweeper.before, queue, sweeper.parents)
        found, arcs = cpu_kernels.run(cpu_kernels.push_level, threads, *arrays)
        return queue[:found], arcs

    def pull_while_large(found: int) -> tuple[Any, int]:
        earlier = 0
        while found >= earlier or found > graph.vertices // BETA:
            pull()
            earlier, found = found, sweeper.advance()
        frontier = np.flatnonzero(np.not_equal(sweeper.before, sweeper.after, out=latest)).astype(np.int32)
        return frontier, int(degrees[frontier].sum())

    def search(root: int) -> Any:
        sweeper.start(root)
        frontier, arcs, unexplored, side = np.array([root], np.int32), int(degrees[root]), graph.arcs, 0
        while arcs:
            if switching and arcs > unexplored // ALPHA:
                frontier, arcs = pull_while_large(len(frontier))
            unexplored -= arcs
            frontier, arcs = push(frontier, arcs, queues[side])
            side ^= 1
        return sweeper.parents

    return search
