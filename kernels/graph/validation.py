"""Graph500's validation of a search tree, on whichever device holds the graph. All comparisons are exact."""

from typing import Any

import numpy as np

from ..common.arrays import moved, slices
from .structure import Graph, pack


def refuse(faults: Any, fault: str, vertices: Any = None) -> None:
    if faults.any():
        first = int(faults.argmax())
        raise AssertionError(f"vertex {first if vertices is None else int(vertices[first])} {fault}")


def tree_levels(graph: Graph, root: int, parents: Any) -> Any:
    """Each vertex's level as a float, infinite if it has no parent. Raises unless the parents form a tree."""
    xp = graph.xp
    if parents.shape != (graph.vertices,):
        raise AssertionError(f"there are {parents.size} parents for {graph.vertices} vertices")
    refuse((parents < -1) | (parents >= graph.vertices), "has a parent that is no vertex")
    if int(parents[root]) != root:
        raise AssertionError(f"the root {root} is not its own parent")
    reached = parents >= 0
    ancestors = xp.where(reached, parents, xp.arange(graph.vertices, dtype=np.int32))
    levels = reached.astype(np.int32)
    levels[root] = 0
    # Each jump doubles the reach of `ancestors`.
    for _ in range(graph.vertices.bit_length() + 1):
        if not (adrift := reached & (ancestors != root)).any():
            break
        levels += levels[ancestors]
        ancestors = ancestors[ancestors]
    refuse(adrift, "does not descend from the root")
    return xp.where(reached, levels.astype(np.float32), np.float32(np.inf))


def arcs_from_parents(graph: Graph, children: Any, parents: Any) -> Any:
    """The index in `graph.reverse` of the arc to each child from its parent, which must exist."""
    keys = pack(children, parents)
    arcs = graph.xp.minimum(graph.reverse.find(keys), graph.arcs - 1)
    refuse(graph.reverse.keys[arcs] != keys, "has no edge from its parent", children)
    return arcs


def _check_tree_arcs(graph: Graph, root: int, parents: Any) -> tuple[Any, Any]:
    has_arc = parents >= 0
    has_arc[root] = False
    children = graph.xp.flatnonzero(has_arc)
    return children, arcs_from_parents(graph, children, parents[children])


def _check_spans(graph: Graph, distances: Any, weights: Any, fault: str) -> None:
    """No arc is a short cut. An unreached vertex is infinitely far, so this also finds those left out."""
    for part in slices(graph.arcs, graph.xp):
        targets = graph.targets[part]
        offers = distances.take(graph.sources[part]) + (np.float32(1) if weights is None else weights[part])
        refuse(
            offers < distances.take(targets),
            f"is unreached or {fault}, though a neighbour is reached",
            targets,
        )


def validate_bfs(graph: Graph, parents: Any, root: int) -> None:
    parents = moved(parents, graph.xp)
    levels = tree_levels(graph, root, parents)
    _check_tree_arcs(graph, root, parents)
    _check_spans(graph, levels, None, "too deep")


def validate_sssp(graph: Graph, output: tuple[Any, Any], root: int) -> None:
    parents, distances = (graph.xp.ascontiguousarray(moved(array, graph.xp)) for array in output)
    tree_levels(graph, root, parents)
    if distances.shape != parents.shape or float(distances[root]) != 0:
        raise AssertionError(f"the root {root} is not at distance 0, or distances are missing")
    refuse((parents < 0) != (distances == np.inf), "has a parent without a distance, or the opposite")
    children, arcs = _check_tree_arcs(graph, root, parents)
    expected = distances[parents[children]] + graph.reverse.weights[arcs]
    refuse(distances[children] != expected, "is not one edge's weight beyond its parent", children)
    _check_spans(graph, distances, graph.weights, "too far")
