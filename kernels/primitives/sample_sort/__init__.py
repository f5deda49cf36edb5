"""The `tuned` sort. The host fixes the number of levels from n; all that depends on keys happens on the GPU."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpboard import Skip
from warpboard.bench import Gpu

from ...cuda_source import ceil_div, load_kernel
from ..dtypes import C_TYPES

#: Positions are 32-bit, and loops step past the last one.
MOST_KEYS = 2**32 - 2**20
SEGMENT = np.dtype([("low", "u8"), ("high", "u8"), ("start", "u4"), ("count", "u4"), ("rest", "u8")])
CHUNK = np.dtype([("segment", "u4"), ("start", "u4"), ("count", "u4"), ("padding", "u4")])
GRID_BYTES = 32


@dataclass(frozen=True)
class Shape:
    """The sizes that the kernels are compiled for."""

    threads: int = 512
    leaf_items: int = 15
    tile_items: int = 14
    cells: int = 8192
    bin_vectors: int = 5
    oversampling: int = 32
    prefetch: int = 1
    ranking: int = 2
    leaf_blocks: int = 2
    scatter_blocks: int = 2

    @property
    def leaf(self) -> int:
        return self.threads * self.leaf_items

    @property
    def tile(self) -> int:
        return self.threads * self.tile_items


def shape_for(gpu: Gpu) -> Shape:
    return Shape() if gpu.shared_bytes_per_block >= 2**17 else Shape(threads=256, cells=2048, bin_vectors=3)


def bucket_sizes(n: int, shape: Shape, share: float = 3) -> list[int]:
    """The mean size of a bucket at each level. The last leaves room for the error of sampling."""
    if n <= shape.leaf:
        return []
    last = int(shape.leaf / share)
    levels = math.ceil(math.log(n / last, shape.threads))
    fan_out = max(3.0, (n / last) ** (1 / levels))
    return [int(last * fan_out**level) for level in reversed(range(levels))]


def _on_device(records: Any) -> Any:
    import cupy

    return cupy.asarray(records.view(np.uint8))


def sample_sort(gpu: Gpu, keys: Any, out: Any, shape: Shape | None = None, share: float = 3, most_tiles: int = 4) -> Callable[[], Any]:
    """Allocate scratch memory, and return a call that sorts `keys` into `out` without waiting for the GPU."""
    import cupy

    n, width, shape = keys.size, keys.itemsize, shape or shape_for(gpu)
    if n > MOST_KEYS:
        raise Skip(f"sorts at most {MOST_KEYS} keys")
    macros = {name.upper(): value for name, value in vars(shape).items()} | {"VALUE": C_TYPES[keys.dtype.name]}
    steps: list[tuple[Any, int, int, tuple[Any, ...]]] = []

    def add(name: str, blocks: int, shared_bytes: int, *arguments: Any) -> None:
        kernel = load_kernel("primitives/sample_sort/sort.cu", name, shared_bytes, **macros)
        steps.append((kernel, blocks, shared_bytes, arguments))

    sizes = bucket_sizes(n, shape, share)
    resident_blocks = shape.leaf_blocks * gpu.sm_count
    chunk_size = shape.tile * min(most_tiles, ceil_div(n, 8 * resident_blocks * shape.tile))
    table_bytes = GRID_BYTES + 2 * shape.cells + width * shape.threads
    spare = cupy.empty_like(keys)
    segments = _on_device(np.array([(0, 256**width - 1, 0, n, 0)], SEGMENT))
    chunks = _on_device(np.array([(0, at, min(chunk_size, n - at), 0) for at in range(0, n, chunk_size)], CHUNK))
    most_segments, most_chunks, most_leaves = 1, ceil_div(n, chunk_size), 1
    lengths = cupy.asarray(np.array([most_segments, most_chunks], np.uint32))
    # The number of leaves, then each further level's numbers of segments and chunks.
    counters = cupy.empty(1 + 2 * len(sizes), np.uint32)
    leaves, leaf_count = segments, lengths
    if sizes:
        # Of two neighbouring leaves of one segment, one is half full, unless they only repeat a key.
        most_leaves = 4 * n // shape.leaf + len(sizes) * ceil_div(n, shape.leaf)
        leaves, leaf_count = cupy.empty(most_leaves * SEGMENT.itemsize, np.uint8), counters

    source = keys
    for level, size in enumerate(sizes):
        later_levels = len(sizes) - 1 - level
        target = spare if later_levels % 2 else out
        tables = cupy.empty(most_segments * table_bytes, np.uint8)
        counts = cupy.empty(most_segments * shape.threads, np.uint32)
        next_most = n // size + 4 * most_segments
        next_segments = cupy.empty(next_most * SEGMENT.itemsize, np.uint8)
        next_chunks = cupy.empty((n // chunk_size + next_most) * CHUNK.itemsize, np.uint8) if later_levels else np.uint64(0)
        next_lengths = counters[1 + 2 * level :]
        by_segment = (segments, lengths, np.uint32(size), tables, counts)
        by_chunk = (source, chunks, lengths[1:], tables, counts, np.int32(level))
        planned = (leaves, leaf_count, next_segments, next_chunks, next_lengths, np.uint32(chunk_size))
        add("choose_splitters", most_segments, shape.leaf * width, *by_segment, source, np.int32(level))
        add("count_buckets", most_chunks, 0, *by_chunk)
        add("plan_buckets", most_segments, 0, *by_segment, np.uint32(target is spare), *planned)
        add("scatter_buckets", most_chunks, table_bytes + shape.tile * (width + 2), *by_chunk, target)
        source, segments, chunks, lengths = target, next_segments, next_chunks, next_lengths
        most_segments, most_chunks = next_most, n // chunk_size + next_most
    leaf_bytes = shape.leaf * width + 16 * (shape.threads * shape.bin_vectors + 11)
    if not sizes:
        add("sort_small", 1, shape.leaf * width, keys, np.uint32(n), out)
    else:
        add("sort_leaves", min(most_leaves, resident_blocks), leaf_bytes, leaves, leaf_count, out, spare)
        add("merge_leaves", gpu.sm_count, 0, segments, lengths, out, spare)

    def launch() -> Any:
        if sizes:
            counters.fill(0)
        for kernel, blocks, shared_bytes, arguments in steps:
            kernel((blocks,), (shape.threads,), arguments, shared_mem=shared_bytes)
        return out

    launch.steps = steps
    launch.counters = counters
    return launch
