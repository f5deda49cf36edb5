"""Launches the `tuned` reductions and transform."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from warpboard.bench import Gpu

from ..cuda_source import ceil_div, load_kernel, macros_of
from .dtypes import C_TYPES

VECTOR_BYTES = 16
THREADS_PER_SM = 2048
#: A long reduction takes several waves of blocks, so that faster SMs do more of it.
WAVE_BYTES = 2**29
#: Below this, the time goes to latency, so the fewest instructions win.
FEW_KEYS = 2**19

#: Takes the keys and the output array, launches on the current stream, and returns the output.
Launch = Callable[[Any, Any], Any]


class Shape(NamedTuple):
    """Each of a block's `threads` makes `loads` loads of `width` elements at a time."""

    threads: int
    loads: int
    width: int

    @property
    def tile(self) -> int:
        return self.threads * self.loads * self.width

    def kernel(self, name: str, dtype: str) -> Any:
        return load_kernel("primitives/streaming.cu", name, VALUE=C_TYPES[dtype], **macros_of(self))


def reduction_shape(n: int, itemsize: int) -> Shape:
    return Shape(256 if n < FEW_KEYS else 1024, 2, VECTOR_BYTES // itemsize)


def transform_shape(n: int, itemsize: int) -> Shape:
    return Shape(256, 1, 1) if n < FEW_KEYS else reduction_shape(n, itemsize)


def result_type(reduction: str, dtype: str) -> tuple[int, str]:
    """The length and dtype of a reduction's output."""
    if reduction == "max":
        return 1, dtype
    if reduction == "count_if":
        return 1, "int64"
    return 2 if dtype == "int64" else 1, "float64" if dtype.startswith("float") else "int64"


def reducer(gpu: Gpu, reduction: str, n: int, dtype: str) -> Launch:
    """Shaped for about `n` keys. It has scratch memory of its own, so it serves one stream at a time."""
    import cupy

    itemsize = np.dtype(dtype).itemsize
    shape, waves = reduction_shape(n, itemsize), max(1, n * itemsize // WAVE_BYTES)
    kernel = shape.kernel(f"reduce_{reduction}", dtype)
    blocks = min(waves * THREADS_PER_SM // shape.threads * gpu.sm_count, ceil_div(n, shape.tile))
    length, result_dtype = result_type(reduction, dtype)
    partials, finished = cupy.empty(blocks * length, result_dtype), cupy.zeros(1, np.uint32)

    def launch(keys: Any, out: Any) -> Any:
        kernel((blocks,), (shape.threads,), (keys, np.uint64(keys.size), out, partials, finished))
        return out

    return launch


def transformer(n: int, dtype: str) -> Launch:
    """Shaped for about `n` keys."""
    shape = transform_shape(n, np.dtype(dtype).itemsize)
    kernel = shape.kernel("transform", dtype)

    def launch(keys: Any, out: Any) -> Any:
        kernel((ceil_div(keys.size, shape.tile),), (shape.threads,), (keys, np.uint64(keys.size), out))
        return out

    return launch
