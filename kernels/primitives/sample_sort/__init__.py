"""The `tuned` sort. The host fixes the levels from n alone; only the GPU looks at the keys."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from warpboard import Skip
from warpboard.bench import Gpu

from ...cuda_source import ceil_div, load_kernel
from ..dtypes import C_TYPES

#: Positions are 32-bit, and loops step past the last one.
MOST_KEYS = 2**32 - 2**20
LEAST_FAN_OUT, MOST_SINGLE_FAN_OUT = 64, 320
RUN_SHARE = 1.5
MACROS = ("threads", "blocks_per_sm", "leaf_items", "tile_items", "sample_items", "bin_vectors", "cells")

# As in work.cuh, splitters.cuh and leaves.cuh.
SEGMENT = np.dtype([("low", "u8"), ("high", "u8"), ("start", "u4"), ("count", "u4"), ("in_spare", "u8")])
CHUNK = np.dtype([("segment", "u4"), ("start", "u4"), ("count", "u8")])
GRID_BYTES = 32
LEAF_EXTRA_BYTES = 192


@dataclass(frozen=True)
class Shape:
    """The sizes that the kernels are compiled for."""

    threads: int
    leaf_items: int
    tile_items: int
    sample_items: int
    bin_vectors: int
    cells: int = 8192
    blocks_per_sm: int = 2
    #: Longer chunks load their table less often; shorter ones balance better.
    chunk_tiles: int = 2
    #: The leaf's size over the mean bucket's, which leaves room for the error of sampling.
    headroom: float = 3

    @property
    def leaf(self) -> int:
        return self.threads * self.leaf_items

    @property
    def tile(self) -> int:
        return self.threads * self.tile_items

    @property
    def last_bucket(self) -> int:
        return int(self.leaf / self.headroom)


def shape_for(gpu: Gpu, n: int, key_bytes: int) -> Shape:
    if gpu.shared_bytes_per_block < 2**17:
        return Shape(256, 15, 14, 15, 3, cells=2048)
    if key_bytes == 4:
        return Shape(512, 27, 20, 9, 5, chunk_tiles=3) if n > 2**22 else Shape(512, 23, 8, 9, 5)
    # Twice the leaf and twice the tile keep the runs that a scatter writes long enough.
    if n > 2**28 and gpu.shared_bytes_per_block > 200_000:
        return Shape(1024, 15, 14, 7, 3, blocks_per_sm=1, chunk_tiles=4)
    return Shape(512, 15, 14, 15, 3)


def bucket_sizes(n: int, shape: Shape) -> list[int]:
    """The mean size of a bucket at each level: as few levels as will do, with about the same fan-out."""
    buckets = n / shape.last_bucket
    if buckets <= min(MOST_SINGLE_FAN_OUT, shape.threads):
        return [shape.last_bucket]
    levels = max(2, math.ceil(math.log(buckets, shape.threads)))
    fan_out = max(LEAST_FAN_OUT, buckets ** (1 / levels))
    return [*(int(n / fan_out**level) for level in range(1, levels)), shape.last_bucket]


@dataclass(frozen=True)
class Level:
    """The lists that a level works through, and bounds on their lengths, which only the GPU knows."""

    segments: Any
    chunks: Any
    lengths: Any
    most_segments: int
    most_chunks: int


class SampleSort:
    """Allocates scratch memory. A call sorts `keys` into `out` without waiting for the GPU."""

    def __init__(self, gpu: Gpu, keys: Any, out: Any) -> None:
        if keys.size > MOST_KEYS:
            raise Skip(f"sorts at most {MOST_KEYS} keys")
        self._gpu, self._keys, self._out = gpu, keys, out
        self._shape = shape = shape_for(gpu, keys.size, keys.itemsize)
        self._steps: list[Callable[[], object]] = []
        self._leaf_bytes = shape.leaf * keys.itemsize
        self._resident_blocks = shape.blocks_per_sm * gpu.sm_count
        tiles = min(shape.chunk_tiles, ceil_div(keys.size, 8 * self._resident_blocks * shape.tile))
        self._chunk_size = tiles * shape.tile
        if keys.size <= shape.leaf:
            self._add("sort_small", 1, self._leaf_bytes, keys, np.uint32(keys.size), out)
        else:
            self._add_levels(bucket_sizes(keys.size, shape))

    def __call__(self) -> Any:
        for step in self._steps:
            step()
        return self._out

    def _add(self, name: str, blocks: int, shared_bytes: int, *arguments: Any) -> None:
        macros = {field.upper(): getattr(self._shape, field) for field in MACROS}
        value = C_TYPES[self._keys.dtype.name]
        kernel = load_kernel("primitives/sample_sort/sort.cu", name, shared_bytes, VALUE=value, **macros)
        self._steps.append(
            partial(kernel, (blocks,), (self._shape.threads,), arguments, shared_mem=shared_bytes)
        )

    def _first_level(self) -> Level:
        import cupy

        n, size = self._keys.size, self._chunk_size
        segments = np.array([(0, 256**self._keys.itemsize - 1, 0, n, 0)], SEGMENT)
        chunks = np.array([(0, start, min(size, n - start)) for start in range(0, n, size)], CHUNK)
        lengths = np.array([1, chunks.size], np.uint32)
        first, second, third = (cupy.asarray(array.view(np.uint32)) for array in (segments, chunks, lengths))
        return Level(first, second, third, 1, chunks.size)

    def _add_levels(self, sizes: list[int]) -> None:
        import cupy

        keys, out, shape, n = self._keys, self._out, self._shape, self._keys.size
        table_bytes = GRID_BYTES + 2 * shape.cells + keys.itemsize * shape.threads
        staging_bytes = shape.tile * (keys.itemsize + 2)
        spare = cupy.empty_like(keys)
        # Two neighbouring runs of buckets overfill a leaf; each segment and each cut run adds a short one.
        run_size = min(shape.leaf, int(RUN_SHARE * ceil_div(n, self._resident_blocks)))
        most_leaves = (4 + len(sizes)) * ceil_div(n, run_size)
        leaves = cupy.empty(most_leaves * SEGMENT.itemsize, np.uint8)
        # The number of leaves, then each further level's numbers of segments and chunks.
        counters = cupy.empty(1 + 2 * len(sizes), np.uint32)

        source, level = keys, self._first_level()
        for depth, size in enumerate(sizes):
            later = len(sizes) - 1 - depth
            target = spare if later % 2 else out
            tables = cupy.empty(level.most_segments * table_bytes, np.uint8)
            counts = cupy.empty(level.most_segments * shape.threads, np.uint32)
            most_segments = n // size + 4 * level.most_segments
            most_chunks = n // self._chunk_size + most_segments
            following = Level(
                cupy.empty(most_segments * SEGMENT.itemsize, np.uint8),
                cupy.empty(most_chunks * CHUNK.itemsize, np.uint8) if later else np.uint64(0),
                counters[1 + 2 * depth :],
                most_segments,
                most_chunks,
            )
            by_segment = (level.segments, level.lengths, np.uint32(size), tables, counts)
            by_chunk = (source, level.chunks, level.lengths[1:], tables, counts, np.int32(depth))
            to_leaves = (np.uint32(target is spare), leaves, counters)
            to_level = (following.segments, following.chunks, following.lengths, np.uint32(self._chunk_size))
            sampled = (source, np.int32(depth), counters, following.lengths)
            sample_bytes = shape.threads * shape.sample_items * keys.itemsize
            self._add("choose_splitters", level.most_segments, sample_bytes, *by_segment, *sampled)
            self._add("count_buckets", level.most_chunks, 0, *by_chunk)
            self._add(
                "plan_buckets",
                level.most_segments,
                0,
                *by_segment,
                *to_leaves,
                *to_level,
                np.uint32(run_size),
            )
            self._add("scatter_buckets", level.most_chunks, table_bytes + staging_bytes, *by_chunk, target)
            source, level = target, following

        bin_bytes = 16 * shape.threads * shape.bin_vectors + LEAF_EXTRA_BYTES
        blocks = min(most_leaves, self._resident_blocks)
        self._add("sort_leaves", blocks, self._leaf_bytes + bin_bytes, leaves, counters, out, spare)
        self._add("merge_leaves", self._gpu.sm_count, 0, level.segments, level.lengths, out, spare)
