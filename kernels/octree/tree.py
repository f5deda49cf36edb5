"""The arrays that the stages pass on, NumPy's or CuPy's alike. `xp` is either module."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

DEPTH = 10
CODE_BITS = 3 * DEPTH
SIDE = 2**DEPTH
NONE = -1
LEFT_IS_LEAF, RIGHT_IS_LEAF = 1, 2


class Stage(NamedTuple):
    """`launch(width)` fills `output` on that many blocks or threads."""

    launch: Callable[[int], object]
    output: Any


class Distinct(NamedTuple):
    """The first `code_count[0]` of `codes` are the distinct codes, ascending."""

    codes: Any
    code_count: Any

    @classmethod
    def empty(cls, xp: Any, capacity: int) -> "Distinct":
        return cls(xp.empty(capacity, np.uint32), xp.empty(1, np.int32))


class RadixTree(NamedTuple):
    """Karras's inner nodes. The children of node i are `splits[i]` and the next, as nodes or as codes."""

    prefixes: Any
    splits: Any
    leaf_flags: Any
    parents: Any

    @classmethod
    def empty(cls, xp: Any, codes: int) -> "RadixTree":
        return cls(*(xp.empty(codes - 1, dtype) for dtype in (np.uint8, np.int32, np.uint8, np.int32)))


class Nodes(NamedTuple):
    """Inner nodes, in any order.

    `children` has a node, a code's index or NONE for each octant; `cells` has the corner and the size;
    `masks` marks the octants that are nodes, then the leaves. With one distinct code, `root[0]` is NONE.
    """

    children: Any
    cells: Any
    masks: Any
    node_count: Any
    root: Any

    @classmethod
    def empty(cls, xp: Any, codes: int) -> "Nodes":
        rows = most_nodes(codes)
        arrays = (
            xp.empty((rows, 8), np.int32),
            xp.empty((rows, 4), np.float32),
            xp.empty((rows, 2), np.uint8),
        )
        return cls(*arrays, xp.empty(1, np.int32), xp.empty(1, np.int32))


def most_nodes(codes: int) -> int:
    """A level has at most one node for each cell, and for each two codes."""
    return sum(min(1 << 3 * level, codes // 2) for level in range(DEPTH))


#: The stages in order, each with the earlier outputs that it reads.
INPUTS = {
    "morton": ("points",),
    "sort": ("morton",),
    "unique": ("sort",),
    "radix_tree": ("unique",),
    "edge_count": ("unique", "radix_tree"),
    "edge_offset": ("edge_count",),
    "octree": ("unique", "radix_tree", "edge_count", "edge_offset"),
}


def chain(points: Any, make: Callable[..., Stage]) -> dict[str, Stage]:
    """Every stage, made by `make(name, *inputs)` on the outputs of the earlier ones."""
    stages: dict[str, Stage] = {}
    for name, inputs in INPUTS.items():
        stages[name] = make(name, *(stages[source].output if stages else points for source in inputs))
    return stages
