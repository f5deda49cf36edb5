"""The baseline: one `cublasGemmEx` call into a buffer that is allocated beforehand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .problems import Problem


def gemm(problem: Problem, output: Any, compute: str, alpha: float = 1, beta: float = 0) -> Callable[[], Any]:
    """output = alpha AB + beta output, under the compute type `CUBLAS_COMPUTE_<compute>`."""
    from cupy.cuda import Device, cublas, runtime

    m, n, k, a, b = problem.m, problem.n, problem.k, problem.a, problem.b
    handle, compute_type = Device().cublas_handle, getattr(cublas, f"CUBLAS_COMPUTE_{compute}")
    entry = runtime.CUDA_R_16F if a.dtype == np.float16 else runtime.CUDA_R_32F
    scalars = np.array([alpha, beta], np.float16 if compute == "16F" else np.float32)

    def run() -> Any:
        # cuBLAS is column-major, so it is asked for the transpose, B'A'.
        cublas.gemmEx(
            *(handle, cublas.CUBLAS_OP_N, cublas.CUBLAS_OP_N, n, m, k),
            *(scalars.ctypes.data, b.data.ptr, entry, n, a.data.ptr, entry, k),
            *(scalars.ctypes.data + scalars.itemsize, output.data.ptr, entry, n),
            *(compute_type, cublas.CUBLAS_GEMM_DEFAULT),
        )
        return output

    return run
