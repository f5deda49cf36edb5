"""What the host decides about a sort: the kernels' sizes and the levels, from n and the GPU alone."""

import math
from typing import NamedTuple

from warpboard.bench import Gpu

#: A leaf holds this many mean buckets, which leaves room for the error of sampling.
HEADROOM = 3
#: With this many buckets, the first level already finishes keys that take few values.
LEAST_FAN_OUT = 64

# As in splitters.cuh and leaves.cuh.
GRID_BYTES = 32
LEAF_EXTRA_BYTES = 192


class Shape(NamedTuple):
    """The macros that the kernels are compiled with. The items are per thread."""

    threads: int
    leaf_items: int
    tile_items: int
    sample_items: int
    bin_vectors: int
    cells: int = 8192
    blocks_per_sm: int = 2

    @property
    def leaf(self) -> int:
        return self.threads * self.leaf_items

    @property
    def tile(self) -> int:
        return self.threads * self.tile_items

    @property
    def last_bucket(self) -> int:
        return self.leaf // HEADROOM

    def table_bytes(self, key_bytes: int) -> int:
        return GRID_BYTES + 2 * self.cells + key_bytes * self.threads

    def shared_bytes(self, kernel: str, key_bytes: int) -> int:
        return {
            "sort_small": self.leaf * key_bytes,
            "choose_splitters": self.threads * self.sample_items * key_bytes,
            "scatter_buckets": self.table_bytes(key_bytes) + self.tile * (key_bytes + 2),
            "sort_leaves": self.leaf * key_bytes + 16 * self.threads * self.bin_vectors + LEAF_EXTRA_BYTES,
        }.get(kernel, 0)


def shape_for(gpu: Gpu, n: int, key_bytes: int) -> Shape:
    """On Hopper, an SM's blocks keep to 196 KB of shared memory: loads in flight need the rest as L1."""
    if gpu.shared_bytes_per_block < 2**17:
        return Shape(256, 15, 14, 15, 3, cells=2048)
    if key_bytes == 4:
        return Shape(512, 27, 24, 9, 5) if n > 2**22 else Shape(512, 23, 8, 9, 5, cells=4096)
    # Twice the leaf and twice the tile keep the runs that a scatter writes long enough.
    if n > 2**28 and gpu.shared_bytes_per_block > 200_000:
        return Shape(1024, 15, 14, 7, 3, blocks_per_sm=1)
    return Shape(512, 15, 14, 15, 3)


def most_chunk_tiles(shape: Shape, key_bytes: int) -> int:
    """Long chunks load their table less often and keep a lone block's loads ahead; short ones balance."""
    return 6 if shape.blocks_per_sm == 1 else 2 if key_bytes == 8 else 3


def bucket_sizes(n: int, shape: Shape) -> list[int]:
    """The mean size of a bucket at each level: as few levels as will do, with about the same fan-out."""
    buckets = n / shape.last_bucket
    levels = math.ceil(math.log(buckets, shape.threads))
    fan_out = max(LEAST_FAN_OUT, buckets ** (1 / levels))
    return [*(int(n / fan_out**level) for level in range(1, levels)), shape.last_bucket]
