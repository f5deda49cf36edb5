"""A sort and a scan that run on as many blocks as the caller says.

Each function allocates its scratch memory and returns `launch(grid_size)`, which returns `out`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..cuda_source import ceil_div, load_kernel

Launch = Callable[[int], Any]

SORT_THREADS = 512
SCAN_THREADS, SCAN_ITEMS = 128, 32
PASSES, DIGITS = 4, 256


def radix_sort(keys: Any, out: Any) -> Launch:
    """Sort up to a billion uint32 keys, leaving `keys` as they are."""
    import cupy

    # Few keys go in small tiles, so that every multiprocessor gets one.
    few = keys.size <= cupy.cuda.Device().attributes["MultiProcessorCount"] * SORT_THREADS * 6
    items = 6 if few else 14
    count, scatter = (
        load_kernel("common/onesweep.cu", name, THREADS=SORT_THREADS, ITEMS=items)
        for name in ("count_digits", "scatter_by_digit")
    )
    n, spare = np.uint32(keys.size), cupy.empty_like(keys)
    tiles = ceil_div(keys.size, SORT_THREADS * items)
    # Rows: the histograms, the tickets, then each pass's status words.
    state = cupy.empty((PASSES + 1 + PASSES * tiles, DIGITS), np.uint32)
    route = (keys, spare, out, spare, out)
    passes = [
        (*route[i : i + 2], n, np.int32(i), state[i], state[PASSES, i:], state[PASSES + 1 + i * tiles :])
        for i in range(PASSES)
    ]

    def launch(grid_size: int) -> Any:
        state.fill(0)
        count((grid_size,), (SORT_THREADS,), (keys, n, state))
        for arguments in passes:
            scatter((grid_size,), (SORT_THREADS,), arguments)
        return out

    return launch


def exclusive_sum(counts: Any, out: Any) -> Launch:
    """Scan 32-bit counts. Both arrays start on a 16-byte boundary."""
    import cupy

    kernel = load_kernel("common/exclusive_sum.cu", "exclusive_sum", THREADS=SCAN_THREADS, ITEMS=SCAN_ITEMS)
    state = cupy.empty(1 + ceil_div(counts.size, SCAN_THREADS * SCAN_ITEMS), np.uint64)

    def launch(grid_size: int) -> Any:
        state.fill(0)
        kernel((grid_size,), (SCAN_THREADS,), (counts, out, np.uint32(counts.size), state))
        return out

    return launch
