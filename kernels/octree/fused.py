"""The tuned build, which needs neither a global sort nor a radix tree: see grouping.cu and building.cu."""

from functools import partial
from typing import Any

import cupy
import numpy as np

from warpboard import Call
from warpboard.bench import Gpu

from ..cuda_source import ceil_div, load_kernel
from .tree import Distinct, Nodes

THREADS = 512
TOP_THREADS = 1024
BUCKETS, GROUPS = 4096, 512
SORTED_ITEMS = 5
BITMAP_BYTES = 2**15
BUCKET_SHARED_BYTES = 52 * 1024 + 16  # The size of `Bucket`.
MOST_PARTS = 32
#: Up to here, a fourth block on each SM gains more than the registers that it costs.
FEW_POINTS = 3 * 10**6


def build(device: Gpu, points: Any) -> Call:
    n = len(points)
    # Large tiles give longer segments, but need many points to fill the device, and 80 KB of shared memory.
    large = n > device.sm_count * THREADS * 16 and device.shared_bytes_per_block >= 96 * 1024
    tile_items = 32 if large else 8
    tile = THREADS * tile_items
    tiles, tile_bytes = ceil_div(n, tile), 4 * (BUCKETS + tile)
    most_sorted = THREADS * SORTED_ITEMS
    most_tasks = min(n, BUCKETS, GROUPS + (BUCKETS // GROUPS - 1) * (n // most_sorted))
    # A bucket of uniform points averages four in a large tile. A group that is sorted has no heavy bucket.
    heavy = max(10 * tiles, most_sorted)
    part_size = 2 * heavy
    blocks = 4 if n <= FEW_POINTS and device.shared_bytes_per_block > 4 * BUCKET_SHARED_BYTES else 3

    load = partial(load_kernel, TILE_ITEMS=tile_items, SORTED_ITEMS=SORTED_ITEMS)
    grouping = partial(load, "octree/grouping.cu", MOST_PARTS=MOST_PARTS)
    building = partial(load, "octree/building.cu", BLOCKS=blocks)
    group_tiles, plan_tasks = grouping("group_tiles", tile_bytes), grouping("plan_tasks")
    build_tasks, build_top = building("build_tasks", BUCKET_SHARED_BYTES), building("build_top")

    grouped = cupy.empty((tiles, tile), np.uint32)
    starts = cupy.empty((tiles, BUCKETS + 16), np.uint16)
    sizes, totals = cupy.zeros(BUCKETS, np.uint32), cupy.zeros(BUCKETS, np.uint64)
    tasks, status = cupy.empty((BUCKETS, 4), np.uint32), cupy.empty(BUCKETS, np.uint64)
    # No part has fewer than `heavy` points to its name.
    part_bitmaps = cupy.empty((n // heavy, BITMAP_BYTES), np.uint8)
    distinct, nodes = Distinct.empty(cupy, n), Nodes.empty(cupy, n)
    segments, limits = (grouped, starts, np.uint32(tiles)), (np.uint32(heavy), np.uint32(part_size))
    node_arrays = nodes.children, nodes.cells, nodes.masks
    for_tasks = (*segments, tasks, status, totals, part_bitmaps, distinct.codes, *node_arrays)
    for_top = (totals, sizes, *node_arrays, distinct.code_count, nodes.node_count, nodes.root)

    def run() -> tuple[Distinct, Nodes]:
        block = (THREADS,)
        group_tiles((tiles,), block, (points, np.uint32(n), grouped, starts, sizes), shared_mem=tile_bytes)
        plan_tasks((3 * device.sm_count,), block, (*segments, sizes, *limits, tasks, status, part_bitmaps))
        build_tasks((most_tasks,), block, for_tasks, shared_mem=BUCKET_SHARED_BYTES)
        build_top((1,), (TOP_THREADS,), for_top)
        return distinct, nodes

    return Call(run)
