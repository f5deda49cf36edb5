"""Your own CUDA kernel against cuBLAS: warpboard run docs/examples/my_hgemm.py"""

from pathlib import Path

import cupy as cp

from warpboard import extend

kernel = cp.RawKernel(Path(__file__).with_name("my_hgemm.cu").read_text(), "my_hgemm")


@extend("gemm", "hgemm")
def mine(bench, m, n, k, **_):
    a, b, c = bench.inputs.matrices
    d = cp.empty_like(c)
    scalars = (*map(cp.int32, (m, n, k)), cp.float32(bench.inputs.alpha), cp.float32(bench.inputs.beta))

    def run():
        kernel(((n + 31) // 32, (m + 7) // 8), (32, 8), (a, b, c, d, *scalars))
        return d

    bench.variant("mine", run)
