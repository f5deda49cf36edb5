"""Tensor maps and launches for the kernels of `pipeline.cuh`."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard.bench import Gpu

from ...cuda_source import ceil_div, load_kernel
from .tiling import TILE_K, Tiling

WARP_ROWS = 16
BARRIER_BYTES = 256
MOST_STAGES = 8
TENSOR_MAP_BYTES, TENSOR_MAP_ALIGNMENT = 128, 64
# From the driver API's CUtensorMap enumerations.
FLOAT16, NO_INTERLEAVE, SWIZZLE_128, L2_PROMOTION_128, FILL_ZEROS = 6, 0, 3, 2, 0


def tensor_map(matrix: Any, box_rows: int) -> Any:
    """The description of an FP16 matrix, or a stack of them, in swizzled boxes of 64 columns."""
    planes = matrix if matrix.ndim == 3 else matrix[None]
    space = np.zeros(TENSOR_MAP_BYTES + TENSOR_MAP_ALIGNMENT, np.uint8)
    encoded = space[-space.ctypes.data % TENSOR_MAP_ALIGNMENT :][:TENSOR_MAP_BYTES]
    pitch = matrix.strides[-2]
    plane_bytes = matrix.strides[0] if matrix.ndim == 3 else matrix.nbytes
    status = ctypes.CDLL("libcuda.so.1").cuTensorMapEncodeTiled(
        *(ctypes.c_void_p(encoded.ctypes.data), FLOAT16, 3, ctypes.c_void_p(matrix.data.ptr)),
        (ctypes.c_uint64 * 3)(*planes.shape[::-1]),
        (ctypes.c_uint64 * 2)(pitch, plane_bytes),
        (ctypes.c_uint32 * 3)(64, box_rows, 1),
        (ctypes.c_uint32 * 3)(1, 1, 1),
        *(NO_INTERLEAVE, SWIZZLE_128, L2_PROMOTION_128, FILL_ZEROS),
    )
    if status:
        raise RuntimeError(f"cuTensorMapEncodeTiled failed with CUDA error {status}")
    return encoded.view([("opaque", np.uint8, TENSOR_MAP_BYTES)])


def launcher(
    gpu: Gpu, name: str, tiling: Tiling, a: Any, b: Any, *arguments: Any, buffer_bytes: int = 0
) -> Callable[[], None]:
    """Launches `name`.cu on A and B, with as many stages as fit beside its own `buffer_bytes`."""
    import cupy

    planes = len(a) if a.ndim == 3 else 1
    stage_bytes = planes * (tiling.tile_m + tiling.tile_n) * TILE_K * 2
    other_bytes = buffer_bytes + BARRIER_BYTES
    stages = min(MOST_STAGES, (gpu.shared_bytes_per_block - other_bytes) // stage_bytes)
    shared = stages * stage_bytes + other_bytes
    m, n, steps = a.shape[-2], b.shape[-1], ceil_div(b.shape[-2], TILE_K)
    tile_m, tile_n, cluster, pieces = tiling
    macros = {"TILE_M": tile_m, "TILE_N": tile_n, "CLUSTER": cluster, "STAGES": stages, "CUT": pieces > 1}
    kernel = load_kernel(f"gemm/hopper/{name}.cu", name, shared, **macros)
    maps = tensor_map(a, tile_m), tensor_map(b, TILE_K // cluster)

    tiles, clusters = tiling.tiles(m, n), gpu.sm_count // cluster
    cut = tiles % clusters if pieces > 1 else 0
    tasks = tiles + cut * (pieces - 1)
    scratch = (
        cupy.empty(cut * pieces * cluster * tile_m * tile_n, np.float32),
        cupy.zeros(cut * cluster * tile_m // WARP_ROWS, np.uint32),
    )
    schedule = np.array([((m, n, steps, tasks, tiles - cut, pieces),)], [("counts", np.int32, 6)])
    if not cut:
        # No more clusters than the waves call for: their tiles then more often form a rectangle in L2.
        clusters = ceil_div(tiles, ceil_div(tiles, clusters))
    grid, block = (min(tasks, clusters) * cluster,), (2 * tile_m + 128,)
    return lambda: kernel(grid, block, (*maps, *scratch, schedule, *arguments), shared_mem=shared)
