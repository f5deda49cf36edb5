"""What each stage must give, in NumPy and by other methods than the variants', and the checks against it."""

from functools import cached_property
from typing import Any

import numpy as np

from warpboard.arrays import to_host

from ..common.arrays import first_of_runs
from .tree import CODE_BITS, DEPTH, LEFT_IS_LEAF, NONE, RIGHT_IS_LEAF, SIDE, Distinct, Nodes, RadixTree

#: Each coordinate with its bits three apart.
_SPREAD = np.array([int("00".join(f"{value:b}"), 2) for value in range(SIDE)], np.uint32)


def _require(holds: object, reason: str) -> None:
    if not holds:
        raise AssertionError(reason)


def _require_equal(name: str, output: Any, wanted: Any) -> None:
    found = to_host(output)
    _require(found.shape == wanted.shape, f"{name}: the shape is {found.shape}, not {wanted.shape}")
    if not np.array_equal(found, wanted):
        differing = np.argwhere(found != wanted)
        first = tuple(differing[0])
        raise AssertionError(
            f"{name}: {len(differing)} values differ; row {first[0]} has {found[first]}, not {wanted[first]}"
        )


class Reference:
    """Each stage's output is the property of its name."""

    def __init__(self, points: Any) -> None:
        self.points = points

    @cached_property
    def morton(self) -> Any:
        x, y, z = (_SPREAD[self.points[:, axis].astype(np.intp)] for axis in range(3))
        return x | y << 1 | z << 2

    @cached_property
    def sort(self) -> Any:
        return np.sort(self.morton)

    @cached_property
    def unique(self) -> Distinct:
        codes = self.sort[first_of_runs(self.sort)]
        return Distinct(codes, np.array([codes.size], np.int32))

    @cached_property
    def radix_tree(self) -> RadixTree:
        """Splits ranges of codes from the root down, at the highest bit in which their ends differ."""
        codes = self.unique.codes
        tree = RadixTree.empty(np, codes.size)
        node, parent, first, last = np.array([[0], [NONE], [0], [codes.size - 1]])
        while (inner := first < last).any():
            node, parent, first, last = node[inner], parent[inner], first[inner], last[inner]
            bit = (np.frexp(codes[first] ^ codes[last])[1] - 1).astype(np.uint32)
            split = np.searchsorted(codes, codes[last] >> bit << bit) - 1
            tree.prefixes[node] = CODE_BITS - 1 - bit
            tree.splits[node] = split
            tree.leaf_flags[node] = LEFT_IS_LEAF * (split == first) + RIGHT_IS_LEAF * (split + 1 == last)
            tree.parents[node] = parent
            halves = ((split, split + 1), (node, node), (first, split + 1), (split, last))
            node, parent, first, last = (np.stack(pair, axis=1).ravel() for pair in halves)
        return tree

    @cached_property
    def edge_count(self) -> Any:
        levels = (self.radix_tree.prefixes // 3).astype(np.int32)
        parents = self.radix_tree.parents
        return levels - np.where(parents == NONE, np.int32(-1), levels[parents])

    @cached_property
    def edge_offset(self) -> Any:
        return np.cumsum(self.edge_count, dtype=np.int32) - self.edge_count

    @cached_property
    def _levels(self) -> list[tuple[Any, Any, Any]]:
        """Level by level, the cells that hold two or more codes: their cells, masks and leaves."""
        levels = []
        codes = self.unique.codes
        indices = np.arange(codes.size, dtype=np.int32)
        corners = np.zeros((1, 3), np.float32)
        for level in range(DEPTH):
            if codes.size < 2:
                break
            size = SIDE >> level
            child_cells = codes >> np.uint32(3 * (DEPTH - 1 - level))
            starts = np.flatnonzero(first_of_runs(child_cells))
            counts, child_cells = np.diff(starts, append=codes.size), child_cells[starts]
            is_inner, octants = counts > 1, child_cells & 7
            parents = np.cumsum(np.diff(child_cells >> 3, prepend=child_cells[0] >> 3) > 0)
            marks = np.zeros((len(corners), 16), bool)
            marks[parents, octants + 8 * ~is_inner] = True
            cells = np.column_stack((corners, np.full(len(corners), size, np.float32)))
            levels.append((cells, np.packbits(marks, axis=1, bitorder="little"), indices[starts[~is_inner]]))
            sides = octants[is_inner, None] >> np.arange(3) & 1
            corners = corners[parents[is_inner]] + sides.astype(np.float32) * (size // 2)
            if not is_inner.all():
                deeper = np.repeat(is_inner, counts)
                codes, indices = codes[deeper], indices[deeper]
        return levels

    @property
    def node_count(self) -> int:
        return sum(len(cells) for cells, _, _ in self._levels)

    def check_stage(self, stage: str, output: Any) -> None:
        if stage == "octree":
            self._check_nodes(Nodes(*output))
        elif stage == "unique":
            codes, count = output
            _require_equal("the number of codes", count, self.unique.code_count)
            _require_equal("codes", codes[: self.unique.codes.size], self.unique.codes)
        elif stage == "radix_tree":
            for name, found, wanted in zip(RadixTree._fields, output, self.radix_tree, strict=True):
                _require_equal(name, found, wanted)
        else:
            _require_equal(stage, output, getattr(self, stage))

    def check_build(self, output: tuple[Any, Any]) -> None:
        self.check_stage("unique", output[0])
        self.check_stage("octree", output[1])

    def _check_nodes(self, nodes: Nodes) -> None:
        """Walk down from the root, which allows any numbering."""
        count = self.node_count
        _require_equal("the number of nodes", nodes.node_count, np.array([count]))
        children, cells, masks = (to_host(array[:count]) for array in nodes[:3])
        reached = to_host(nodes.root)
        _require(count or reached[0] == NONE, "a tree of one code has no root node")
        for level, (wanted_cells, wanted_masks, leaves) in enumerate(self._levels):
            _require(reached.min() >= 0 and reached.max() < count, f"level {level}: a link leads to no node")
            _require_equal(f"cells of level {level}", cells.take(reached, axis=0), wanted_cells)
            _require_equal(f"masks of level {level}", masks.take(reached, axis=0), wanted_masks)
            links = children.take(reached, axis=0).ravel()
            inner, leaf = (
                np.flatnonzero(np.unpackbits(mask, bitorder="little").view(bool)) for mask in wanted_masks.T
            )
            _require_equal(f"leaves of level {level}", links[leaf], leaves)
            linked = np.count_nonzero(links != NONE)
            _require(linked == inner.size + leaf.size, f"level {level}: the links disagree with the masks")
            reached = links[inner]
