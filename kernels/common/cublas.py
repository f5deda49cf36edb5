"""One `cublasGemmEx` call on row-major arrays, into a buffer that is allocated beforehand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard import Skip

TF32 = "32F_FAST_TF32"


def gemm(a: Any, b: Any, output: Any, compute: str, alpha: float = 1, beta: float = 0) -> Callable[[], Any]:
    """output = alpha ab + beta output, under the compute type `CUBLAS_COMPUTE_<compute>`."""
    from cupy.cuda import Device, cublas, runtime

    if compute == TF32 and int(Device().compute_capability) < 80:
        raise Skip("TF32 needs compute capability 8.0")
    (m, k), n = a.shape, b.shape[1]
    handle, compute_type = Device().cublas_handle, getattr(cublas, f"CUBLAS_COMPUTE_{compute}")
    entry = getattr(runtime, f"CUDA_R_{8 * a.itemsize}F")
    scalars = np.array([alpha, beta], f"float{compute[:2]}")

    def run() -> Any:
        # cuBLAS is column-major, so it is asked for the transpose, b'a'.
        cublas.gemmEx(
            *(handle, cublas.CUBLAS_OP_N, cublas.CUBLAS_OP_N, n, m, k),
            *(scalars.ctypes.data, b.data.ptr, entry, n, a.data.ptr, entry, k),
            *(scalars.ctypes.data + scalars.itemsize, output.data.ptr, entry, n),
            *(compute_type, cublas.CUBLAS_GEMM_DEFAULT),
        )
        return output

    return run
