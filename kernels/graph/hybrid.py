"""Plans a search from measured segments, and runs the plan on the CPU and the GPU at once."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import cupy
import cupyx
import numpy as np

from warpboard import Bench, Call
from warpboard.graphs.planner import Assignment, Timing, best_plan

from .segments import PLANNING_SAMPLES, Segments
from .structure import Graph
from .sweeps import CPU_KERNEL, CpuSweeper, GpuSweeper, Sweeper

CPU, GPU = "CPU", "GPU"


class Hybrid:
    """Where both devices work, each gets the other's segments after every level."""

    def __init__(self, original: Graph, segments: Segments, assignments: Sequence[Assignment]) -> None:
        self._problem = problem = segments.problem
        used = {assignment.device for assignment in assignments}
        self._sweepers: dict[str, Sweeper] = {}
        # The GPU comes first: its steps are under way while the CPU works.
        if GPU in used:
            self._sweepers[GPU] = GpuSweeper(problem, segments.graph)
        if CPU in used:
            self._sweepers[CPU] = CpuSweeper(problem, segments.graph, cupyx.empty_pinned)
        self._home = next(iter(self._sweepers.values()))
        self._new_ids = original.on(np, "degree_ranks")
        self._ranks = original.on(self._home.xp, "degree_ranks")
        # The last entry maps the parent -1 to itself.
        self._old_ids = self._home.xp.asarray(np.append(original.on(np, "by_degree"), np.int32(-1)))
        self._steps: dict[int, list[tuple[str, slice, Callable[[], None]]]] = {}
        for (epoch, device, kernel), group in itertools.groupby(
            assignments, lambda it: (it.epoch, it.device, it.kernel)
        ):
            neighbours = [assignment.segment for assignment in group]
            span = slice(segments.bounds[neighbours[0]], segments.bounds[neighbours[-1] + 1])
            step = self._sweepers[device].step(kernel, span.start, span.stop)
            self._steps.setdefault(epoch, []).append((device, span, step))
        #: The levels or sweeps of the latest search.
        self.depth = 0

    def start(self, root: int) -> None:
        for sweeper in self._sweepers.values():
            sweeper.start(int(self._new_ids[root]))

    def _level(self, level: int) -> bool:
        steps = self._steps[nearest_epoch(level, list(self._steps))]
        gpu, cpu = self._sweepers.get(GPU), self._sweepers.get(CPU)
        for side in self._sweepers:
            for device, span, step in steps:
                if device == side:
                    step()
                    if gpu and cpu and device == GPU:
                        gpu.after[span].get(out=cpu.after[span], blocking=False)
        for device, span, _ in steps:
            if gpu and cpu and device == CPU:
                gpu.after[span].set(cpu.after[span])
        return sum(sweeper.advance() for sweeper in self._sweepers.values()) > 0

    def finish(self) -> Any:
        """The output under the original ids. Only one device has set any vertex's parent."""
        home, parents = self._home, self._home.parents
        if len(self._sweepers) > 1:
            parents = home.xp.maximum(parents, home.xp.asarray(self._sweepers[CPU].parents))
        distances = home.before[self._ranks] if self._problem.weighted else None
        output = self._problem.output(self._old_ids[parents[self._ranks]], distances)
        # Waiting has every plan timed by the host's clock, even one that leaves the GPU idle.
        cupy.cuda.Device().synchronize()
        return output

    def search(self, root: int) -> Any:
        self.start(root)
        self.depth = 1
        while self._level(self.depth - 1):
            self.depth += 1
        return self.finish()


def nearest_epoch(level: int, epochs: Sequence[int]) -> int:
    return min(epochs, key=lambda epoch: abs(epoch - level))


def _timings(bench: Bench, segments: Segments) -> list[Timing]:
    """An epoch of a long BFS counts for all the levels that it is nearest to."""
    problem, epochs, transfers = segments.problem, segments.epochs, segments.transfer_timer(bench)
    levels = Counter(
        epochs if problem.weighted else (nearest_epoch(level, epochs) for level in range(segments.depth))
    )
    timings = []
    for epoch, segment in itertools.product(epochs, range(segments.count)):
        for kernel in (*problem.gpu_kernels, CPU_KERNEL):
            call, on_cpu = segments.replay(kernel, epoch, segment), kernel == CPU_KERNEL
            costs = [bench.time(call, on="cpu" if on_cpu else "gpu", samples=PLANNING_SAMPLES)]
            costs += () if on_cpu else transfers(segment)
            weighted = (levels[epoch] * cost for cost in costs)
            timings.append(Timing(CPU if on_cpu else GPU, kernel, epoch, segment, *weighted))
    return timings


def planned_search(bench: Bench, original: Graph, segments: Segments, root: int) -> Call:
    """`predicted` is for `root`, from which the segments were measured."""
    plan = best_plan(_timings(bench, segments))
    hybrid = Hybrid(original, segments, plan.assignments)
    hybrid.search(root)
    sweeps = hybrid.depth if segments.problem.weighted else 1

    def without_levels() -> None:
        hybrid.start(root)
        hybrid.finish()

    on_cpu = sum(assignment.device == CPU for assignment in plan.assignments)
    return Call(
        hybrid.search,
        metrics={
            "predicted": (sweeps * plan.seconds + bench.time(without_levels, samples=PLANNING_SAMPLES), "s"),
            "measured": (bench.time(lambda: hybrid.search(root), samples=PLANNING_SAMPLES), "s"),
        },
        info={"plan": plan.verdict, "cpu_share_of_segments": on_cpu / len(plan.assignments)},
    )
