from functools import cache, partial

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from warpboard.arrays import to_host
from warpboard.graphs.planner import Timing
from warpboard.kernels.graph import OWN_SEARCHES, sweeps
from warpboard.kernels.graph.generators import GENERATORS
from warpboard.kernels.graph.roots import Roots
from warpboard.kernels.graph.segments import Segments
from warpboard.kernels.graph.structure import Graph
from warpboard.kernels.graph.sweeps import BFS, CPU_KERNEL, SSSP, pull_search
from warpboard.kernels.graph.validation import tree_levels, validate_bfs, validate_sssp


def generated(kind, scale, degree=16, xp=np):
    return Graph.of_edges(2**scale, *GENERATORS[kind](scale, degree, xp))


def random_arcs(vertices, arcs, weights):
    rng = np.random.default_rng(vertices)
    sources, targets = (rng.random((2, arcs)) ** [[1], [3]] * vertices).astype(np.int32)
    return Graph.of_arcs(vertices, sources, targets, rng.choice(np.float32(weights), arcs))


def broom():
    """A path that leads to a star, and a second star that nothing reaches."""
    ends = np.concatenate((np.arange(30), np.full(700, 30), np.full(400, 731))).astype(np.int32)
    return Graph.of_edges(1132, ends, np.delete(np.arange(1, 1132, dtype=np.int32), 730))


MAKERS = {
    "kronecker": lambda: generated("kronecker", 10),
    "disconnected": lambda: generated("uniform", 9, 1),
    "grid": lambda: generated("grid", 7),
    "directed": lambda: random_arcs(1501, 30_000, range(1, 200)),
    "directed and sparse": lambda: random_arcs(333, 500, [0.5, 2.25]),
    "zero weights": lambda: random_arcs(200, 3000, [0, 0, 1]),
    "broom": broom,
    "one arc": lambda: Graph.of_arcs(2, np.int32([1]), np.int32([0])),
}
graph_named = cache(lambda name: MAKERS[name]())


def segments_of(problem, graph, count):
    return Segments(problem, graph, Roots(graph).choose("giant", 1)[0], count)


def scipy_distances(graph, root, weighted):
    matrix = csr_array((graph.weights.astype(float), graph.targets, graph.offsets), (graph.vertices,) * 2)
    return dijkstra(matrix, indices=root, unweighted=not weighted)


def assert_agrees_with_scipy(problem, graph, search):
    for root in Roots(graph).choose("graph500", 3):
        output = search(root)
        problem.validate(graph, output, root)
        found = to_host(output[1]) if problem.weighted else tree_levels(graph, root, to_host(output))
        np.testing.assert_allclose(found, scipy_distances(graph, root, problem.weighted), rtol=1e-5)


VARIANTS = [
    pytest.param(problem, make, id=f"{problem.name} {name}", marks=() if "cpu" in name else pytest.mark.gpu)
    for problem in (BFS, SSSP)
    for name, make in (
        *OWN_SEARCHES[problem].items(),
        *((kernel, partial(pull_search, problem, kernel)) for kernel in (*problem.gpu_kernels, CPU_KERNEL)),
    )
]


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize(("problem", "make"), VARIANTS)
def test_every_variant_agrees_with_scipy(problem, make, name, monkeypatch):
    # Small pieces, so that threads share even these graphs and split rows.
    monkeypatch.setattr(sweeps, "ARCS_PER_PIECE", 50)
    monkeypatch.setattr(sweeps, "LEAST_THREADED_FILL", 1000)
    assert_agrees_with_scipy(problem, graph_named(name), make(graph_named(name)))


@pytest.mark.gpu
@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("problem", [BFS, SSSP], ids=["bfs", "sssp"])
@pytest.mark.parametrize("cpu_share", [0, 0.5, 1])
def test_hybrid_is_right_under_any_plan(problem, name, cpu_share):
    from warpboard.kernels.graph.hybrid import CPU, GPU, Hybrid

    graph, rng = graph_named(name), np.random.default_rng(0)
    segments = segments_of(problem, graph, 7)
    plan = [
        Timing(
            *(CPU, CPU_KERNEL) if rng.random() < cpu_share else (GPU, rng.choice(problem.gpu_kernels)),
            epoch,
            segment,
            0,
        )
        for epoch in segments.epochs
        for segment in range(segments.count)
    ]
    assert_agrees_with_scipy(problem, graph, Hybrid(graph, segments, plan).search)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", GENERATORS)
def test_the_gpu_makes_the_same_graph(kind):
    import cupy

    ours, theirs = generated(kind, 11), generated(kind, 11, xp=cupy)
    assert np.array_equal(ours.keys, theirs.keys.get())
    assert np.array_equal(ours.weights, theirs.weights.get())


def test_kronecker_has_graph500s_quadrants():
    scale, ends = 7, GENERATORS["kronecker"](7, 4000, np)
    # The vertex of all-zero bits is the busiest, and two ends agree in a bit with chance 0.57 + 0.05.
    assert np.bincount(ends[0]).max() / len(ends[0]) == pytest.approx(0.76**scale, rel=0.02)
    assert np.mean(ends[0] == ends[1]) == pytest.approx(0.62**scale, rel=0.03)
    assert np.bincount(ends[0]).argmax() != 0


@pytest.mark.parametrize("name", MAKERS)
def test_roots_lie_in_the_largest_component_and_count_what_they_reach(name):
    graph = graph_named(name)
    roots = Roots(graph)
    labels = connected_components(
        csr_array((np.ones(graph.arcs), graph.targets, graph.offsets), (graph.vertices,) * 2),
        connection="strong",
    )[1]
    sizes = np.bincount(labels)
    assert {sizes[labels[root]] for root in roots.choose("giant", 64)} == {sizes.max()}
    for root in roots.choose("graph500", 20):
        arcs = graph.degrees[np.isfinite(scipy_distances(graph, root, False))].sum()
        assert roots.edges(root) == arcs / (2 if graph.undirected else 1) > 0


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("problem", [BFS, SSSP], ids=["bfs", "sssp"])
def test_segments_cover_the_vertices_by_falling_degree(problem, name):
    graph = graph_named(name)
    segments = segments_of(problem, graph, problem.segments)
    facts = [segments.facts(index) for index in range(segments.count)]
    assert [fact["start"] for fact in facts] == [0, *(fact["end"] for fact in facts[:-1])]
    assert facts[-1]["end"] == graph.vertices
    assert sum(fact["num_edges"] for fact in facts) == graph.arcs
    extremes = [fact[name] for fact in facts for name in ("max_deg", "min_deg")]
    assert extremes == sorted(extremes, reverse=True)
    assert all(fact["num_edges"] <= graph.arcs / segments.count + fact["max_deg"] + 1 for fact in facts)


@pytest.mark.parametrize("problem", [BFS, SSSP], ids=["bfs", "sssp"])
def test_a_replayed_segment_is_checked(problem):
    segments = segments_of(problem, graph_named("kronecker"), 2)
    call = segments.replay(CPU_KERNEL, 1, 1)
    call.reset()
    output = call.run()
    segments.check(output)
    with pytest.raises(AssertionError, match="wrong state"):
        segments.check(output._replace(state=segments.state(1)[segments.span(1)]))
    with pytest.raises(AssertionError, match="parent"):
        segments.check(output._replace(parents=np.full_like(output.parents, 1023)))


# 0 - 1 - 2 - 3 with a heavy edge 0 - 2, a leaf 4 on 3, and 5 - 6 apart.
_ENDS = np.int32([[0, 1, 2, 0, 3, 5], [1, 2, 3, 2, 4, 6]])
SMALL = Graph.of_arcs(7, _ENDS.ravel(), _ENDS[::-1].ravel(), np.float32([1, 1, 1, 5, 1, 1] * 2))
INF = np.inf


@pytest.mark.parametrize(
    ("parents", "fault"),
    [
        ([1, 0, 0, 2, 3, -1, -1], "not its own parent"),
        ([0, 0, 0, 4, 3, -1, -1], "does not descend"),
        ([0, 0, 0, 2, 3, 6, 5], "does not descend"),
        ([0, 0, 0, 2, 3, 5, -1], "does not descend"),
        ([0, 0, 0, -1, 3, -1, -1], "does not descend"),
        ([0, 0, 0, 1, 3, -1, -1], "vertex 3 has no edge"),
        ([0, 0, 1, 2, 3, -1, -1], "vertex 2 is unreached or too deep"),
        ([0, 0, 0, 2, -1, -1, -1], "vertex 4 is unreached"),
        ([0, 0, 0, 2, 7, -1, -1], "no vertex"),
        ([0, 0, 0, 2, 3, -2, -1], "no vertex"),
        ([0, 0, 0, 2, 3], "5 parents for 7"),
    ],
)
def test_a_spoiled_bfs_tree_is_rejected(parents, fault):
    validate_bfs(SMALL, np.int32([0, 0, 0, 2, 3, -1, -1]), 0)
    with pytest.raises(AssertionError, match=fault):
        validate_bfs(SMALL, np.int32(parents), 0)


@pytest.mark.parametrize(
    ("parents", "distances", "fault"),
    [
        ([0, 0, 0, 2, 3], [0, 1, 5, 6, 7], "vertex 2 is unreached or too far"),
        ([0, 0, 0, 2, 3], [0, 1, 2, 3, 4], "vertex 2 is not one edge's weight"),
        ([0, 0, 1, 2, 3], [0, 1, 2, 3, 3.9999], "vertex 4 is not one edge's weight"),
        ([0, 0, 1, 2, 3], [0, 1, 2, 3, np.nan], "vertex 4 is not one edge's weight"),
        ([0, 0, 1, 2, 3], [1, 2, 3, 4, 5], "not at distance 0"),
        ([0, 0, 1, 2, -1], [0, 1, 2, 3, 4], "parent without a distance"),
        ([0, 0, 1, 2, -1], [0, 1, 2, 3, INF], "vertex 4 is unreached"),
        ([0, 0, 1, 1, 3], [0, 1, 2, 2, 3], "vertex 3 has no edge"),
        ([0, 0, 1, 4, 3], [0, 1, 2, 3, 4], "does not descend"),
    ],
)
def test_spoiled_shortest_paths_are_rejected(parents, distances, fault):
    def validate(parents, distances):
        validate_sssp(SMALL, (np.int32([*parents, -1, -1]), np.float32([*distances, INF, INF])), 0)

    validate([0, 0, 1, 2, 3], [0, 1, 2, 3, 4])
    with pytest.raises(AssertionError, match=fault):
        validate(parents, distances)
