"""The tuned build, which needs neither a sort nor a radix tree: see grouping.cu and bitmap_tree.cu."""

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
BUCKETS = 4096
BITMAP_BYTES = 2**15
BUCKET_SHARED_BYTES = 52 * 1024 + 16  # The size of `Bucket`.
MOST_PARTS = 32


def build(device: Gpu, points: Any) -> Call:
    n = len(points)
    # Large tiles give longer segments, but need many points to fill the device, and 80 KB of shared memory.
    large = n > device.sm_count * THREADS * 16 and device.shared_bytes_per_block >= 96 * 1024
    tile_items = 32 if large else 8
    tile = THREADS * tile_items
    tiles, tile_bytes = ceil_div(n, tile), 4 * (BUCKETS + tile)
    # A bucket of uniform points averages four in a large tile.
    heavy = 10 * max(tiles, THREADS)
    part_size = 2 * heavy

    grouping = partial(load_kernel, "octree/grouping.cu", TILE_ITEMS=tile_items, MOST_PARTS=MOST_PARTS)
    bitmap_tree = partial(load_kernel, "octree/bitmap_tree.cu", TILE_ITEMS=tile_items)
    group_tiles, plan_buckets = grouping("group_tiles", tile_bytes), grouping("plan_buckets")
    build_buckets, build_top = bitmap_tree("build_buckets", BUCKET_SHARED_BYTES), bitmap_tree("build_top")

    grouped = cupy.empty((tiles, tile), np.uint32)
    starts = cupy.empty((tiles, BUCKETS + 16), np.uint16)
    sizes = cupy.zeros(BUCKETS, np.uint32)
    plans, status = cupy.empty((BUCKETS, 4), np.uint32), cupy.empty(BUCKETS, np.uint64)
    # No part has fewer than `heavy` points to its name.
    part_bitmaps = cupy.empty((n // heavy, BITMAP_BYTES), np.uint8)
    distinct, nodes = Distinct.empty(cupy, n), Nodes.empty(cupy, n)
    segments, planned = (grouped, starts, np.uint32(tiles)), (plans, status, part_bitmaps)
    limits, node_arrays = (np.uint32(heavy), np.uint32(part_size)), (nodes.children, nodes.cells, nodes.masks)
    counts = (distinct.code_count, nodes.node_count, nodes.root)

    def run() -> tuple[Distinct, Nodes]:
        block = (THREADS,)
        group_tiles((tiles,), block, (points, np.uint32(n), grouped, starts, sizes), shared_mem=tile_bytes)
        plan_buckets((3 * device.sm_count,), block, (*segments, sizes, *limits, *planned))
        outputs = (distinct.codes, *node_arrays)
        build_buckets((BUCKETS,), block, (*segments, *planned, *outputs), shared_mem=BUCKET_SHARED_BYTES)
        build_top((1,), (TOP_THREADS,), (plans, status, sizes, *node_arrays, *counts))
        return distinct, nodes

    return Call(run)
