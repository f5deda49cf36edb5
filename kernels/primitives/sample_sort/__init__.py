"""Launches the `tuned` sort. Only the GPU looks at the keys, so the host never waits for it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from warpboard import Skip
from warpboard.bench import Gpu

from ...cuda_source import ceil_div, load_kernel, macros_of
from ..dtypes import C_TYPES
from .shape import bucket_sizes, most_chunk_tiles, shape_for

#: Positions are 32-bit, and loops step past the last one.
MOST_KEYS = 2**32 - 2**20
#: Chunks grow, and buckets are joined into leaves, only while each resident block gets this many.
LEAST_CHUNKS_PER_BLOCK, LEAST_LEAVES_PER_BLOCK = 8, 2

# As in work.cuh.
SEGMENT = np.dtype([("low", "u8"), ("high", "u8"), ("start", "u4"), ("count", "u4"), ("in_spare", "u8")])
CHUNK = np.dtype([("segment", "u4"), ("start", "u4"), ("count", "u8")])


class Level(NamedTuple):
    """The lists that a level works through, their two lengths, and the host's bounds on those."""

    segments: Any
    chunks: Any
    lengths: Any
    most_segments: int
    most_chunks: int


def _bytes(count: int) -> Any:
    import cupy

    return cupy.empty(count, np.uint8)


class SampleSort:
    """Allocates scratch memory. A call sorts `keys` into `out` on the current stream, and returns `out`."""

    def __init__(self, gpu: Gpu, keys: Any, out: Any) -> None:
        import cupy

        n = keys.size
        if n > MOST_KEYS:
            raise Skip(f"sorts at most {MOST_KEYS} keys")
        self._keys, self._out = keys, out
        self._shape = shape = shape_for(gpu, n, keys.itemsize)
        self._steps: list[Callable[[], object]] = []
        if n <= shape.leaf:
            self._add("sort_small", 1, keys, np.uint32(n), out)
            return

        sizes, blocks = bucket_sizes(n, shape), shape.blocks_per_sm * gpu.sm_count
        tiles = ceil_div(n, LEAST_CHUNKS_PER_BLOCK * blocks * shape.tile)
        self._chunk_size = shape.tile * min(tiles, most_chunk_tiles(shape, keys.itemsize))
        self._run_size = min(shape.leaf, ceil_div(n, LEAST_LEAVES_PER_BLOCK * blocks))
        # Two neighbouring runs exceed the run size. Each segment and each cut run adds a short leaf.
        most_leaves = (4 + len(sizes)) * ceil_div(n, self._run_size)
        self._leaves, self._leaf_count = _bytes(most_leaves * SEGMENT.itemsize), cupy.empty(1, np.uint32)

        spare, source, level = cupy.empty_like(keys), keys, self._first_level()
        for depth, size in enumerate(sizes):
            later_levels = len(sizes) - 1 - depth
            target = spare if later_levels % 2 else out
            following = self._level_after(level, size, is_sorted_as_leaves=not later_levels)
            self._add_partition(depth, size, source, target, level, following)
            source, level = target, following
        self._add("sort_leaves", min(most_leaves, blocks), self._leaves, self._leaf_count, out, spare)
        self._add("merge_leaves", gpu.sm_count, level.segments, level.lengths, out, spare)

    def __call__(self) -> Any:
        for step in self._steps:
            step()
        return self._out

    def _add(self, name: str, blocks: int, *arguments: Any) -> None:
        shape, dtype = self._shape, self._keys.dtype
        shared = shape.shared_bytes(name, dtype.itemsize)
        kernel = load_kernel(
            "primitives/sample_sort/sort.cu", name, shared, VALUE=C_TYPES[dtype.name], **macros_of(shape)
        )
        self._steps.append(partial(kernel, (blocks,), (shape.threads,), arguments, shared_mem=shared))

    def _first_level(self) -> Level:
        import cupy

        n, size = self._keys.size, self._chunk_size
        whole = np.array([(0, 256**self._keys.itemsize - 1, 0, n, 0)], SEGMENT)
        parts = np.array([(0, start, min(size, n - start)) for start in range(0, n, size)], CHUNK)
        segments, chunks = (cupy.asarray(records.view(np.uint8)) for records in (whole, parts))
        return Level(segments, chunks, cupy.asarray([1, parts.size], np.uint32), 1, parts.size)

    def _level_after(self, level: Level, bucket_size: int, is_sorted_as_leaves: bool) -> Level:
        import cupy

        # A segment has at least four buckets.
        most_segments = self._keys.size // bucket_size + 4 * level.most_segments
        most_chunks = self._keys.size // self._chunk_size + most_segments
        chunks = np.uint64(0) if is_sorted_as_leaves else _bytes(most_chunks * CHUNK.itemsize)
        segments = _bytes(most_segments * SEGMENT.itemsize)
        return Level(segments, chunks, cupy.empty(2, np.uint32), most_segments, most_chunks)

    def _add_partition(
        self, depth: int, size: int, source: Any, target: Any, level: Level, after: Level
    ) -> None:
        tables = _bytes(level.most_segments * self._shape.table_bytes(source.itemsize))
        counts = _bytes(level.most_segments * self._shape.threads * 4)
        by_segment = (level.most_segments, level.segments, level.lengths, np.uint32(size), tables, counts)
        by_chunk = (
            level.most_chunks,
            source,
            level.chunks,
            level.lengths[1:],
            tables,
            counts,
            np.int32(depth),
        )
        to_leaves = (np.uint32(target is not self._out), self._leaves, self._leaf_count)
        to_level = (after.segments, after.chunks, after.lengths, np.uint32(self._chunk_size))
        self._add("choose_splitters", *by_segment, source, np.int32(depth), self._leaf_count, after.lengths)
        self._add("count_buckets", *by_chunk)
        self._add("plan_buckets", *by_segment, *to_leaves, *to_level, np.uint32(self._run_size))
        self._add("scatter_buckets", *by_chunk, target)
