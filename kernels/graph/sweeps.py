"""Searches as repeated pulls over ranges of vertices: the state on one device, and its kernels."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpboard import Skip

from ..cuda_source import ceil_div, load_kernel
from .structure import Graph
from .validation import validate_bfs, validate_sssp

CPU_KERNEL = "cpu-pull"
THREADS_PER_BLOCK = 256
BLOCKS_PER_SM = 32
#: A CPU thread's piece of a level has at least this many arcs; with more work, each thread gets several.
ARCS_PER_PIECE = 2**16
PIECES_PER_THREAD = 16
LEAST_THREADED_FILL = 2**21


@dataclass(frozen=True)
class Problem:
    name: str
    weighted: bool
    #: A vertex's state is whether it was visited, or its distance.
    at_root: Any
    unreached: Any
    gpu_kernels: tuple[str, ...]
    segments: int
    validate: Callable[[Graph, Any, int], None]

    def output(self, parents: Any, state: Any) -> Any:
        return (parents, state) if self.weighted else parents


BFS = Problem("bfs", False, np.uint8(1), np.uint8(0), ("thread", "warp", "sync-warp"), 8, validate_bfs)
SSSP = Problem(
    "sssp", True, np.float32(0), np.float32(np.inf), ("thread", "warp", "block"), 24, validate_sssp
)


def cpu_threads() -> int:
    import numba

    return int(numba.get_num_threads())


def piece_count(arcs: int, threads: int) -> int:
    return max(1, min(arcs // ARCS_PER_PIECE, PIECES_PER_THREAD * threads))


def usual_blocks() -> int:
    import cupy

    return BLOCKS_PER_SM * int(cupy.cuda.Device().attributes["MultiProcessorCount"])


class Sweeper(ABC):
    """A search's state on one device. Steps read `before` and write `after`, which may be the same array."""

    def __init__(self, problem: Problem, graph: Graph, xp: Any, make_state: Callable[..., Any]) -> None:
        self.problem, self.graph, self.xp = problem, graph, xp
        reverse = graph.reverse
        self.offsets = reverse.on(xp, "offsets")
        self.sources = reverse.on(xp, "targets") if problem.weighted else graph.on(xp, "hubs_first")
        self.weights = reverse.on(xp, "weights") if problem.weighted else None
        self.before, self.after = (make_state(graph.vertices, problem.at_root.dtype) for _ in range(2))
        self.parents = xp.empty(graph.vertices, np.int32)

    def _clear(self, array: Any, value: Any) -> None:
        array.fill(value)

    def start(self, root: int) -> None:
        self._clear(self.before, self.problem.unreached)
        self.before[root : root + 1].fill(self.problem.at_root)
        self._clear(self.parents, -1)
        self.parents[root : root + 1].fill(root)

    @abstractmethod
    def step(self, kernel: str, start: int, end: int, **shape: int) -> Callable[[], None]:
        """What runs a kernel on a range of vertices. On a GPU it does not wait."""

    @abstractmethod
    def advance(self) -> int:
        """Wait for the steps and make their output the next input. Returns 0 if they changed nothing."""


class CpuSweeper(Sweeper):
    def __init__(self, problem: Problem, graph: Graph, make_state: Callable[..., Any] = np.empty) -> None:
        super().__init__(problem, graph, np, make_state)
        self._found = 0

    def _clear(self, array: Any, value: Any) -> None:
        if array.nbytes < LEAST_THREADED_FILL:
            array.fill(value)
        else:
            from .cpu_kernels import threaded_fill

            threaded_fill(array, value)

    def step(self, kernel: str, start: int, end: int, **shape: int) -> Callable[[], None]:
        from . import cpu_kernels

        threads = shape.get("threads", cpu_threads())
        if threads > cpu_threads():
            raise Skip(f"this CPU runs {cpu_threads()} threads, not {threads}")
        # Pieces are even in arcs plus vertices, since a vertex without arcs costs time too.
        effort = self.offsets[start : end + 1] + np.arange(end + 1 - start)
        pieces = piece_count(int(effort[-1] - effort[0]), threads)
        cuts = start + np.searchsorted(effort, np.linspace(effort[0], effort[-1], pieces + 1))
        # Unsigned indices spare Numba its test for negative ones.
        arrays = [cuts.astype(np.uint32), self.offsets.view(np.uint32), self.sources.view(np.uint32)]
        function: Callable[..., None]
        if self.problem.weighted:
            function, extra = cpu_kernels.pull_sweep, self.weights
        else:
            function, extra = cpu_kernels.pull_level, self.graph.on(np, "first_sources").view(np.uint32)

        def pull() -> None:
            state = self.before, self.after, self.parents
            self._found += cpu_kernels.run(function, threads, *arrays, extra, *state)[0]

        return pull

    def advance(self) -> int:
        self.before, self.after = self.after, self.before
        found, self._found = self._found, 0
        return found


class GpuSweeper(Sweeper):
    def __init__(self, problem: Problem, graph: Graph) -> None:
        import cupy

        super().__init__(problem, graph, cupy, cupy.empty)
        # Kernels write the sweep's number here, so it never needs clearing.
        self._changed = cupy.zeros(1, np.int32)
        self._stamp = 1

    def step(self, kernel: str, start: int, end: int, **shape: int) -> Callable[[], None]:
        threads = shape.get("threads", THREADS_PER_BLOCK)
        if threads % 32 or threads > 1024:
            raise Skip(f"a block has a multiple of 32 threads, up to 1024, not {threads}")
        team = {"thread": 1, "block": threads}.get(kernel, 32)
        blocks = min(shape.get("blocks", usual_blocks()), ceil_div((end - start) * team, threads))
        function = load_kernel("graph/levels.cu", f"{self.problem.name}_{kernel.replace('-', '_')}")
        span, rows = (np.int32(start), np.int32(end)), (self.offsets, self.sources, self.weights)
        return lambda: function(
            (blocks,),
            (threads,),
            (*span, np.int32(self._stamp), *rows, self.before, self.after, self.parents, self._changed),
        )

    def advance(self) -> int:
        self.before, self.after = self.after, self.before
        changed = int(self._changed.get()[0]) == self._stamp
        self._stamp += 1
        return int(changed)


def pull_search(problem: Problem, kernel: str, graph: Graph) -> Callable[[int], Any]:
    sweeper = CpuSweeper(problem, graph) if kernel == CPU_KERNEL else GpuSweeper(problem, graph)
    if problem.weighted:
        # In place, a shorter distance spreads within the sweep that finds it.
        sweeper.after = sweeper.before
    step = sweeper.step(kernel, 0, graph.vertices)

    def search(root: int) -> Any:
        sweeper.start(root)
        step()
        while sweeper.advance():
            step()
        return problem.output(sweeper.parents, sweeper.before)

    return search
