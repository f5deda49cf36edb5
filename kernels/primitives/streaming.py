"""Launches the `tuned` reductions and transform."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard.bench import Gpu

from ..cuda_source import ceil_div, load_kernel
from .dtypes import C_TYPES

THREADS, LOADS = 1024, 2
VECTOR_BYTES = 16
BLOCKS_PER_SM = 2

#: Takes the keys and the output array, launches on the current stream, and returns the output.
Launch = Callable[[Any, Any], Any]


def _kernel(name: str, dtype: str) -> Any:
    return load_kernel("primitives/streaming.cu", name, VALUE=C_TYPES[dtype], THREADS=THREADS, LOADS=LOADS)


def result_type(reduction: str, dtype: str) -> tuple[int, str]:
    """The length and dtype of a reduction's output."""
    if reduction == "max":
        return 1, dtype
    if reduction == "count_if":
        return 1, "int64"
    return 2 if dtype == "int64" else 1, "float64" if dtype.startswith("float") else "int64"


def reducer(gpu: Gpu, reduction: str, dtype: str) -> Launch:
    """It has scratch memory of its own, so it serves one stream at a time."""
    import cupy

    kernel, most_blocks = _kernel(f"reduce_{reduction}", dtype), BLOCKS_PER_SM * gpu.sm_count
    length, result_dtype = result_type(reduction, dtype)
    partials, finished = cupy.empty(most_blocks * length, result_dtype), cupy.zeros(1, np.uint32)

    def launch(keys: Any, out: Any) -> Any:
        blocks = min(most_blocks, ceil_div(keys.nbytes, THREADS * LOADS * VECTOR_BYTES))
        kernel((blocks,), (THREADS,), (keys, np.uint64(keys.size), out, partials, finished))
        return out

    return launch


def transformer(dtype: str) -> Launch:
    kernel = _kernel("transform", dtype)

    def launch(keys: Any, out: Any) -> Any:
        kernel(
            (ceil_div(keys.nbytes, THREADS * LOADS * VECTOR_BYTES),), (THREADS,), (keys, np.uint64(keys.size), out)
        )
        return out

    return launch
