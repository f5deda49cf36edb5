"""Breadth-first search and shortest paths: whole searches under Graph500's rules, and by segment."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from warpboard import Bench, Call, Suite
from warpboard.params import Params

from ..common.params import whole_numbers
from .pushes import cpu_push, gpu_push
from .segments import Segments
from .structure import Graph
from .sweeps import (
    BFS,
    BLOCKS_PER_SM,
    CPU_KERNEL,
    SSSP,
    THREADS_PER_BLOCK,
    Problem,
    cpu_threads,
    pull_search,
    usual_blocks,
)
from .tuned import tuned_bfs, tuned_sssp
from .workload import Workload, named_workload, timed

suite = Suite("graph")

QUICK_SCALE = 11
QUICK_SEGMENTS = 3

Search = Callable[[Graph], Callable[[int], Any]]
OWN_SEARCHES: dict[Problem, dict[str, Search]] = {
    BFS: {
        "tuned": tuned_bfs,
        "push": gpu_push,
        "cpu-push": cpu_push,
        "cpu-push-edges": partial(cpu_push, by_arcs=True),
        "cpu-direction": partial(cpu_push, by_arcs=True, switching=True),
    },
    SSSP: {"tuned": tuned_sssp},
}


def _workload_for(problem: Problem, bench: Bench) -> Callable[[], Workload]:
    load = named_workload(bench)

    @cache
    def workload() -> Workload:
        given = load().graph.given_weights
        if problem.weighted and given is not None and given.min() < 0:
            bench.skip("the graph has negative weights")
        return load()

    return workload


def _declare_searches(problem: Problem, bench: Bench, roots: str, **_: object) -> None:
    workload, searches = _workload_for(problem, bench), bench.size("searches")

    @cache
    def chosen_roots() -> list[int]:
        return workload().roots.choose(roots, searches)

    @cache
    def shared_construction() -> float:
        """The layouts that all variants use count for each."""
        graph = workload().graph
        _, seconds = timed(lambda: graph.reverse.weights if problem.weighted else graph.first_sources, bench)
        return workload().construction_seconds + seconds

    def prepare(make: Callable[[], Call]) -> Call:
        shared = shared_construction()
        call, own = timed(make, bench)
        seconds = {"generation": (workload().generation_seconds, "s"), "construction": (shared + own, "s")}
        return replace(call, metrics={**call.metrics, **seconds})

    def plain(search: Search) -> Call:
        return Call(search(workload().graph))

    def hybrid(count: int) -> Call:
        from .hybrid import planned_search

        graph, root = workload().graph, chosen_roots()[0]
        return planned_search(bench, graph, Segments(problem, graph, root, count), root)

    bench.inputs = lambda: workload().graph
    bench.each(chosen_roots, lambda root: {"edges": workload().roots.edges(root)})
    bench.expect(lambda output, root: problem.validate(workload().graph, output, root))
    pulls = {kernel: partial(pull_search, problem, kernel) for kernel in (*problem.gpu_kernels, CPU_KERNEL)}
    for name, search in (OWN_SEARCHES[problem] | pulls).items():
        bench.prepare(
            name, partial(prepare, partial(plain, search)), on="cpu" if name.startswith("cpu") else "gpu"
        )
    usual = QUICK_SEGMENTS if bench.preset == "quick" else problem.segments
    for count in whole_numbers(bench, "segments", [usual]):
        bench.prepare("hybrid", partial(prepare, partial(hybrid, count)), params={"segments": count})


def _declare_segments(problem: Problem, bench: Bench, **_: object) -> None:
    count, workload = bench.size("segments"), _workload_for(problem, bench)()
    segments = Segments(problem, workload.graph, workload.roots.choose("giant", 1)[0], count)
    transfers = cache(lambda: segments.transfer_timer(bench))

    def prepare(kernel: str, epoch: int, segment: int, shape: dict[str, int]) -> Call:
        if segment >= segments.count or (not problem.weighted and epoch >= segments.depth):
            bench.skip("this search has no such segment or epoch")
        facts = segments.facts(segment)
        call = replace(segments.replay(kernel, epoch, segment, **shape), info=facts)
        if kernel != CPU_KERNEL:
            send, receive = transfers()(segment)
            call.metrics = {"send": (send, "s"), "receive": (receive, "s")}
        return replace(call, work={"edges": int(facts["num_edges"]) / 2})

    shapes = [
        (CPU_KERNEL, {"threads": threads}) for threads in whole_numbers(bench, "threads", [cpu_threads()])
    ]
    shapes += [
        (kernel, {"blocks": blocks, "threads": threads})
        for kernel in problem.gpu_kernels
        for blocks in whole_numbers(bench, "blocks", [usual_blocks() if bench.gpu else BLOCKS_PER_SM])
        for threads in whole_numbers(bench, "threads", [THREADS_PER_BLOCK])
    ]
    epochs = segments.epochs if problem.weighted else whole_numbers(bench, "epoch", segments.epochs, least=0)
    chosen = whole_numbers(bench, "segment", range(segments.count), least=0)
    bench.expect(segments.check)
    for epoch, segment, (kernel, shape) in itertools.product(epochs, chosen, shapes):
        params: Params = {**({} if problem.weighted else {"epoch": epoch}), "segment": segment, **shape}
        factory = partial(prepare, kernel, epoch, segment, shape)
        bench.prepare(kernel, factory, on="cpu" if kernel == CPU_KERNEL else "gpu", params=params)


_GRAPH: dict[str, Any] = {"graph": ["kronecker"], "scale": [23], "degree": [16]}
_QUICK_GRAPH = _GRAPH | {"scale": [QUICK_SCALE]}
for _problem in (BFS, SSSP):
    suite.benchmark(
        _problem.name,
        params=_GRAPH,
        presets={"quick": _QUICK_GRAPH},
        defaults={"roots": "giant", "searches": 64},
        choices={"roots": ("giant", "graph500")},
        variant_params=("segments",),
        baseline="cpu-pull" if _problem.weighted else "cpu-direction",
    )(partial(_declare_searches, _problem))
    suite.benchmark(
        f"{_problem.name}_segment",
        params=_GRAPH | {"segments": [_problem.segments]},
        presets={"quick": _QUICK_GRAPH | {"segments": [QUICK_SEGMENTS]}},
        variant_params=("segment", "blocks", "threads", *(() if _problem.weighted else ("epoch",))),
    )(partial(_declare_segments, _problem))
