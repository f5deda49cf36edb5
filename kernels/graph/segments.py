"""A graph cut into segments of like degree, and saved states from which to replay a level or sweep."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from warpboard import Bench, Call
from warpboard.params import Params

from ..common.arrays import moved, slices
from .pushes import cpu_push
from .structure import Graph
from .sweeps import CPU_KERNEL, CpuSweeper, GpuSweeper, Problem, Sweeper
from .validation import arcs_from_parents, refuse, tree_levels

#: A BFS with more levels has this many replayed, evenly spread.
MOST_EPOCHS = 12
#: The sweep that is replayed; every sweep reads all arcs, so one stands for all.
SSSP_EPOCH = 3
#: A plan takes hundreds of timings, so each is the median of few.
PLANNING_SAMPLES = 3


class Replayed(NamedTuple):
    state: Any
    parents: Any
    epoch: int
    segment: int


def _swept(graph: Graph, distances: Any) -> Any:
    """One sweep in array operations. Distances are never negative, so their bits order as they do."""
    shortest = distances.copy()
    for part in slices(graph.arcs, graph.xp):
        offers = distances[graph.sources[part]] + graph.weights[part]
        graph.xp.minimum.at(shortest.view(np.int32), graph.targets[part], offers.view(np.int32))
    return shortest


class Segments:
    """`graph` has its vertices renumbered by falling degree; segment i is `bounds[i]` to `bounds[i + 1]`."""

    def __init__(self, problem: Problem, original: Graph, root: int, count: int) -> None:
        self.problem = problem
        self.graph = original.renumbered(original.degree_ranks, problem.weighted)
        self.root = int(original.degree_ranks[root])
        self.count = count = min(count, original.vertices)
        self._offsets = self.graph.reverse.on(np, "offsets")
        cuts = np.searchsorted(self._offsets, np.arange(count) * original.arcs // count)
        # A hub can outweigh a segment's share, and still no segment may be empty.
        cuts = np.minimum(
            np.maximum.accumulate(cuts - np.arange(count)), original.vertices - count
        ) + np.arange(count)
        self.bounds = [*map(int, cuts), original.vertices]
        self.state = cache(self._state)
        self._loaded: dict[Sweeper, int] = {}

    def span(self, segment: int) -> slice:
        return slice(*self.bounds[segment : segment + 2])

    def facts(self, segment: int) -> Params:
        start, end = self.bounds[segment : segment + 2]
        degrees = np.diff(self._offsets[start : end + 1])
        arcs = int(degrees.sum())
        extremes = {"min_deg": int(degrees[-1]), "max_deg": int(degrees[0])}
        return {"start": start, "end": end, "avg_deg": arcs / (end - start), **extremes, "num_edges": arcs}

    @cached_property
    def _levels(self) -> Any:
        parents = self.graph.xp.asarray(cpu_push(self.graph, by_arcs=True, switching=True)(self.root))
        self.problem.validate(self.graph, parents, self.root)
        return tree_levels(self.graph, self.root, parents)

    @cached_property
    def depth(self) -> int:
        """The pulls of a BFS from the root; the last finds nothing."""
        return int(self._levels[self._levels != np.inf].max()) + 1

    @property
    def epochs(self) -> list[int]:
        if self.problem.weighted:
            return [SSSP_EPOCH]
        return [round(level) for level in np.linspace(0, self.depth - 1, min(self.depth, MOST_EPOCHS))]

    def _state(self, epoch: int) -> Any:
        """Every vertex's state before an epoch."""
        if not self.problem.weighted:
            return (self._levels <= epoch).view(np.uint8)
        if epoch:
            return _swept(self.graph, self.state(epoch - 1))
        distances = self.graph.xp.full(self.graph.vertices, np.inf, np.float32)
        distances[self.root] = 0
        return distances

    @cached_property
    def gpu(self) -> Sweeper:
        return GpuSweeper(self.problem, self.graph)

    @cached_property
    def cpu(self) -> Sweeper:
        return CpuSweeper(self.problem, self.graph)

    def replay(self, kernel: str, epoch: int, segment: int, **shape: int) -> Call:
        """A kernel on one segment. It leaves `before` alone, so that is loaded once for each epoch."""
        sweeper, span = self.cpu if kernel == CPU_KERNEL else self.gpu, self.span(segment)
        step = sweeper.step(kernel, span.start, span.stop, **shape)
        output = Replayed(sweeper.after[span], sweeper.parents[span], epoch, segment)

        def load() -> None:
            if self._loaded.get(sweeper) != epoch:
                sweeper.before[...] = moved(self.state(epoch), sweeper.xp)
                self._loaded[sweeper] = epoch

        def run() -> Replayed:
            step()
            return output

        return Call(run, reset=load)

    def check(self, output: Replayed) -> None:
        xp, span, before = self.graph.xp, self.span(output.segment), self.state(output.epoch)
        state, vertices = moved(output.state, xp), xp.arange(span.start, span.stop, dtype=np.int32)
        refuse(state != self.state(output.epoch + 1)[span], "has the wrong state after the epoch", vertices)
        changed = state != before[span]
        children, parents = vertices[changed], moved(output.parents, xp)[changed]
        arcs = arcs_from_parents(self.graph, children, parents)
        offers = (
            before[parents] + self.graph.reverse.weights[arcs] if self.problem.weighted else before[parents]
        )
        refuse(offers != state[changed], "did not get its state from its parent", children)

    def transfer_timer(self, bench: Bench) -> Callable[[int], tuple[float, float]]:
        """What times a segment's state from the GPU to pinned memory, and back."""
        import cupyx

        device = self.gpu.after
        host = cupyx.zeros_pinned(device.shape, device.dtype)

        @cache
        def seconds(segment: int) -> tuple[float, float]:
            there, here = device[self.span(segment)], host[self.span(segment)]
            send = bench.time(lambda: there.get(out=here, blocking=False), samples=PLANNING_SAMPLES)
            return send, bench.time(lambda: there.set(here), samples=PLANNING_SAMPLES)

        return seconds
