"""D = 0.7 AB + 0.3 C on row-major FP16 matrices."""

from functools import cached_property
from typing import Any

import numpy as np

from warpboard import Bench, Call

from ..cuda_source import ceil_div, load_kernel

ALPHA, BETA = 0.7, 0.3
# Twice the rounding of the FP16 output.
TOLERANCE = 2**-10


class Inputs:
    """`a` is m by k, `b` is k by n and `c` is m by n, on the GPU, uniform in [-1, 1]."""

    alpha, beta = ALPHA, BETA

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.m, self.n, self.k = bench.size("m"), bench.size("n"), bench.size("k")

    @cached_property
    def matrices(self) -> tuple[Any, ...]:
        import cupy

        shapes = ((self.m, self.k), (self.k, self.n), (self.m, self.n))
        self._bench.require_memory(gpu=20 * sum(rows * columns for rows, columns in shapes))
        random = cupy.random.default_rng(0)
        return tuple((random.random(shape, cupy.float32) * 2 - 1).astype(cupy.float16) for shape in shapes)

    @cached_property
    def reference(self) -> Any:
        a, b, c = (matrix.astype(np.float32) for matrix in self.matrices)
        return ALPHA * (a @ b) + BETA * c

    def error(self, output: Any) -> float:
        """The largest difference from an FP32 product, as a share of its largest entry."""
        assert output.shape == self.reference.shape, f"the output has shape {output.shape}"
        return float(abs(output - self.reference).max() / abs(self.reference).max())


def _cublas(inputs: Inputs) -> Call:
    import cupy
    from cupy.cuda import cublas, runtime

    a, b, c = inputs.matrices
    m, n, k, d = inputs.m, inputs.n, inputs.k, cupy.empty_like(c)
    handle, half = cupy.cuda.Device().cublas_handle, runtime.CUDA_R_16F
    alpha, beta = np.array(ALPHA, np.float32), np.array(BETA, np.float32)

    def run() -> Any:
        # cuBLAS is column-major, so it is asked for the transpose, B'A'.
        cublas.gemmEx(
            *(handle, cublas.CUBLAS_OP_N, cublas.CUBLAS_OP_N, n, m, k),
            *(alpha.ctypes.data, b.data.ptr, half, n, a.data.ptr, half, k),
            *(beta.ctypes.data, d.data.ptr, half, n),
            *(cublas.CUBLAS_COMPUTE_32F, cublas.CUBLAS_GEMM_DEFAULT),
        )
        return d

    return Call(run, reset=lambda: cupy.copyto(d, c))


def _tuned(bench: Bench, inputs: Inputs) -> Call:
    import cupy

    assert bench.gpu
    stage_bytes = (128 + 256) * 64 * 2
    stages = min(4, bench.gpu.shared_bytes_per_block // stage_bytes)
    shared = stages * stage_bytes
    aligned = inputs.n % 8 == 0 and inputs.k % 8 == 0
    kernel = load_kernel("gemm/cp_async.cu", "hgemm", shared, STAGES=stages, ALIGNED=aligned)
    a, b, c = inputs.matrices
    d = cupy.empty_like(c)
    sizes = (np.int32(size) for size in (inputs.m, inputs.n, inputs.k))
    arguments = (a, b, c, d, *sizes, np.float32(ALPHA), np.float32(BETA))
    blocks = ceil_div(inputs.m, 128) * ceil_div(inputs.n, 256)

    def run() -> Any:
        kernel((blocks,), (256,), arguments, shared_mem=shared)
        return d

    return Call(run)


def declare(bench: Bench, m: int, n: int, k: int, accumulate: str) -> None:
    inputs = bench.inputs = Inputs(bench)
    bench.work(flops=2 * m * n * k, bytes=2 * (m * k + k * n + 2 * m * n), ceiling="fp16-tensor")
    bench.expect(inputs.error, rtol=TOLERANCE)
    bench.prepare("cublas", lambda: _cublas(inputs))
    bench.prepare("tuned", lambda: _tuned(bench, inputs))
