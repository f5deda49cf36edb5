"""Graphs as compressed rows, built by the same code from NumPy's arrays or CuPy's."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..common.arrays import first_of_runs, module_of, moved, scramble, slices

#: Vertices and arcs are numbered in 32 bits, with room for the kernels' padding and strides.
MAX_VERTICES = 2**29
MAX_ARCS = 2**31 - 2**24


def pack(high: Any, low: Any) -> Any:
    """Pairs of non-negative 32-bit numbers as keys that sort by `high`, then by `low`."""
    return high.astype(np.int64) << 32 | low


def low_half(keys: Any) -> Any:
    return keys.astype(np.int32)


def high_half(keys: Any) -> Any:
    return (keys >> 32).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Graph:
    """Arcs without loops or repeats, as sorted keys `pack(source, target)`. An edge is two arcs."""

    vertices: int
    keys: Any
    #: Where these are None, each edge gets a random weight in [0, 1).
    given_weights: Any = None
    #: Whether every arc has an opposite.
    undirected: bool = False
    _copies: dict[tuple[str, str], Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of_edges(cls, vertices: int, ends: Any, other_ends: Any) -> "Graph":
        proper = ends != other_ends
        ends, other_ends = ends[proper], other_ends[proper]
        keys = module_of(ends).concatenate((pack(ends, other_ends), pack(other_ends, ends)))
        keys.sort()
        return cls(vertices, keys[first_of_runs(keys)], undirected=True)

    @classmethod
    def of_arcs(cls, vertices: int, sources: Any, targets: Any, weights: Any = None) -> "Graph":
        """Of repeated arcs the lightest is kept."""
        xp = module_of(sources)
        proper = sources != targets
        keys = pack(sources, targets)[proper]
        if weights is None:
            keys.sort()
            keys = keys[first_of_runs(keys)]
        else:
            order = xp.argsort(keys)
            # Adding zero turns -0.0, whose bits would sort last, into 0.0.
            keys, repeated = keys[order], weights[proper][order] + np.float32(0)
            first = first_of_runs(keys)
            keys, weights = keys[first], repeated[first]
            xp.minimum.at(weights, xp.cumsum(first) - 1, repeated)
        opposites = xp.sort(pack(low_half(keys), high_half(keys)))
        return cls(vertices, keys, weights, undirected=bool((opposites == keys).all()))

    @property
    def xp(self) -> Any:
        return module_of(self.keys)

    @property
    def arcs(self) -> int:
        return len(self.keys)

    @cached_property
    def sources(self) -> Any:
        return high_half(self.keys)

    @cached_property
    def targets(self) -> Any:
        return low_half(self.keys)

    @cached_property
    def offsets(self) -> Any:
        return self.find(self.xp.arange(self.vertices + 1, dtype=np.int64) << 32).astype(np.int32)

    @cached_property
    def degrees(self) -> Any:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def weights(self) -> Any:
        if self.given_weights is not None:
            return self.given_weights
        xp = self.xp
        weights = xp.empty(self.arcs, np.float32)
        for part in slices(self.arcs, xp):
            ends = self.sources[part], self.targets[part]
            bits = scramble(pack(xp.minimum(*ends), xp.maximum(*ends)).view(np.uint64))
            weights[part] = (bits >> np.uint64(40)).astype(np.float32) * np.float32(2**-24)
        return weights

    def on(self, xp: Any, name: str) -> Any:
        """One of the graph's arrays on the host or the GPU. Variants share the copy."""
        if (key := (xp.__name__, name)) not in self._copies:
            self._copies[key] = moved(getattr(self, name), xp)
        return self._copies[key]

    def find(self, keys: Any) -> Any:
        """The index of each key's arc, or of the arc that would follow it."""
        return self.xp.searchsorted(self.keys, keys)

    @property
    def reverse(self) -> "Graph":
        """Every arc turned round, so that rows hold in-arcs."""
        return self if self.undirected and self.given_weights is None else self._turned

    @cached_property
    def _turned(self) -> "Graph":
        return self._rekeyed(pack(self.targets, self.sources), self.given_weights)

    def renumbered(self, new_ids: Any, weighted: bool) -> "Graph":
        """The same graph under other ids. Unless it is `weighted`, its weights are not kept."""
        keys = pack(new_ids[self.sources], new_ids[self.targets])
        return self._rekeyed(keys, self.weights if weighted else None)

    def _rekeyed(self, keys: Any, weights: Any) -> "Graph":
        if weights is None:
            return Graph(self.vertices, self.xp.sort(keys), None, self.undirected)
        order = self.xp.argsort(keys)
        return Graph(self.vertices, keys[order], weights[order], self.undirected)

    @cached_property
    def by_degree(self) -> Any:
        """The vertices by falling in-degree, which is the work of pulling; ties keep their order."""
        ids = self.xp.arange(self.vertices, dtype=np.int32)
        return low_half(self.xp.sort(pack(self.vertices - self.reverse.degrees, ids)))

    @cached_property
    def degree_ranks(self) -> Any:
        ranks = self.xp.empty(self.vertices, np.int32)
        ranks[self.by_degree] = self.xp.arange(self.vertices, dtype=np.int32)
        return ranks

    @cached_property
    def hubs_first(self) -> Any:
        """Each vertex's in-neighbours, in the rows of `reverse`, by falling degree."""
        reverse = self.reverse
        keys = pack(reverse.sources, self.degree_ranks[reverse.targets])
        keys.sort()
        return self.by_degree[low_half(keys)]

    @cached_property
    def first_sources(self) -> Any:
        """The head of each row of `hubs_first`, which settles most pulls. An empty row has its own vertex."""
        reverse, own = self.reverse, self.xp.arange(self.vertices, dtype=np.int32)
        heads = self.hubs_first[self.xp.minimum(reverse.offsets[:-1], self.arcs - 1)]
        return self.xp.where(reverse.degrees > 0, heads, own)
