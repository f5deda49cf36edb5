"""The stages on the GPU. Each takes device arrays, allocates its output, and launches on a given grid."""

from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

from ..common import bounded
from ..cuda_source import ceil_div, load_kernel
from .tree import Distinct, Nodes, RadixTree, Stage

#: Threads per block, as in the Orin's table.
THREADS = {
    "morton": 768,
    "sort": bounded.SORT_THREADS,
    "unique": 256,
    "radix_tree": 512,
    "edge_count": 512,
    "edge_offset": bounded.SCAN_THREADS,
    "octree": 512,
}
UNIQUE_ITEMS = 16


def filling_grid(stage: str) -> int:
    """As many blocks as the device has threads for."""
    device = cupy.cuda.Device().attributes
    return int(device["MultiProcessorCount"] * (device["MaxThreadsPerMultiProcessor"] // THREADS[stage]))


def _launcher(name: str, *arguments: Any) -> Callable[[int], object]:
    kernel = load_kernel(
        "octree/stages.cu", name, UNIQUE_THREADS=THREADS["unique"], UNIQUE_ITEMS=UNIQUE_ITEMS
    )
    return lambda grid_size: kernel((grid_size,), (THREADS[name],), arguments)


def morton(points: Any) -> Stage:
    codes = cupy.empty(len(points), np.uint32)
    return Stage(_launcher("morton", points, codes, np.int32(len(points))), codes)


def sort(codes: Any) -> Stage:
    ordered = cupy.empty_like(codes)
    return Stage(bounded.radix_sort(codes, ordered), ordered)


def unique(ordered: Any) -> Stage:
    distinct = Distinct.empty(cupy, ordered.size)
    state = cupy.empty(1 + ceil_div(ordered.size, THREADS["unique"] * UNIQUE_ITEMS), np.uint32)
    compact = _launcher("unique", ordered, *distinct, np.uint32(ordered.size), state)

    def launch(grid_size: int) -> None:
        state.fill(0)
        compact(grid_size)

    return Stage(launch, distinct)


def radix_tree(distinct: Distinct) -> Stage:
    radix = RadixTree.empty(cupy, distinct.codes.size)
    return Stage(_launcher("radix_tree", *distinct, *radix), radix)


def edge_count(distinct: Distinct, radix: RadixTree) -> Stage:
    # The scan reads on past the last edge, rather than wait for their number.
    counts = cupy.zeros(radix.parents.size, np.int32)
    return Stage(_launcher("edge_count", distinct.code_count, radix.prefixes, radix.parents, counts), counts)


def edge_offset(counts: Any) -> Stage:
    offsets = cupy.empty_like(counts)
    return Stage(bounded.exclusive_sum(counts, offsets), offsets)


def octree(distinct: Distinct, radix: RadixTree, counts: Any, offsets: Any) -> Stage:
    nodes = Nodes.empty(cupy, distinct.codes.size)
    downward = (radix.prefixes, radix.splits, radix.leaf_flags)
    return Stage(_launcher("octree", *distinct, *downward, counts, offsets, *nodes), nodes)
