"""Where searches start, and how many edges each is credited with."""

from functools import cached_property
from typing import Any

import numpy as np

from ..common.arrays import moved
from .structure import Graph


def components(graph: Graph) -> Any:
    """The lowest vertex of each vertex's component, whatever the direction of the arcs."""
    xp = graph.xp
    labels = xp.arange(graph.vertices, dtype=np.int32)
    ends = graph.sources, graph.targets
    while len(ends[0]):
        xp.minimum.at(labels, xp.maximum(*ends), xp.minimum(*ends))
        while ((jumped := labels[labels]) != labels).any():
            labels = jumped
        ends = labels[ends[0]], labels[ends[1]]
        apart = ends[0] != ends[1]
        ends = ends[0][apart], ends[1][apart]
    return labels


class Roots:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._degrees = moved(graph.degrees, np)
        self._edges: dict[int, int] = {}

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        graph = self._graph
        rows = np.ones(graph.arcs), moved(graph.targets, np), moved(graph.offsets, np)
        return csr_array(rows, shape=(graph.vertices, graph.vertices))

    @cached_property
    def _components(self) -> Any:
        """All the vertices of one component reach the same vertices."""
        if self._graph.undirected:
            return moved(components(self._graph), np)
        from scipy.sparse.csgraph import connected_components

        return connected_components(self._matrix, connection="strong")[1]

    def choose(self, rule: str, count: int) -> list[int]:
        """Up to `count` vertices that have a neighbour; under `giant`, from the largest component."""
        eligible = self._degrees > 0
        # In a graph without cycles every component is one vertex, and none is the giant.
        if rule == "giant" and (sizes := np.bincount(self._components)).max() > 1:
            eligible &= self._components == sizes.argmax()
        candidates = np.flatnonzero(eligible)
        chosen = np.random.default_rng(0).choice(candidates, min(count, len(candidates)), replace=False)
        return [int(root) for root in chosen]

    def edges(self, root: int) -> int:
        """The undirected edges of the root's component, or the arcs that it reaches in a directed graph."""
        component = int(self._components[root])
        if component not in self._edges:
            if self._graph.undirected:
                self._edges[component] = int(self._degrees[self._components == component].sum()) // 2
            else:
                from scipy.sparse.csgraph import breadth_first_order

                reached = breadth_first_order(self._matrix, root, return_predecessors=False)
                self._edges[component] = int(self._degrees[reached].sum())
        return self._edges[component]
