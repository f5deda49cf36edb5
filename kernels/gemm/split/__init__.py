"""FP32 products on the tensor cores: split, multiply, and compute again whatever is in doubt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard.bench import Gpu

from ...cuda_source import ceil_div, load_module, round_up
from .. import fp32, ladder
from ..hopper.launch import launcher
from ..hopper.tiling import Tiling
from ..problems import SingleProblem

THREADS, MEASURED_ROWS, SPLIT_ROWS = 256, 32, 8
#: The side of the largest tile, and of those that can be doubted.
TILE = 128
CP_ASYNC = ladder.Rung(ladder.Shape(TILE, TILE, 32, 32, 64), stages=3)
PRODUCT = np.dtype([("pointers", np.uint64, 4), ("sizes", np.int32, 3)], align=True)


class Split:
    """The buffers of a split product. `a` and `b` are the planes, padded with zeros to whole tiles."""

    def __init__(self, problem: SingleProblem) -> None:
        import cupy

        self.problem = problem
        m, n, k = round_up(problem.m, TILE), round_up(problem.n, TILE), round_up(problem.k, 64)
        self.a, self.b = cupy.zeros((2, m, k), np.float16), cupy.zeros((2, k, n), np.float16)
        self.rows = cupy.zeros(m, np.uint32)
        self.cleared = cupy.empty(4 * n + m // TILE * (n // TILE), np.uint8)
        self.columns, self.doubted = self.cleared[: 4 * n], self.cleared[4 * n :]
        self.c = problem.new_output()

    @property
    def product(self) -> Any:
        """The `Product` of product.cuh."""
        pointers = [array.data.ptr for array in (self.rows, self.columns, self.c, self.doubted)]
        return np.array([(pointers, self.problem.sizes)], PRODUCT)

    def around(self, multiply: Callable[[], None]) -> Callable[[], Any]:
        problem, (_, n, k) = self.problem, self.problem.sizes
        macros = {"THREADS": THREADS, "MEASURED_ROWS": MEASURED_ROWS, "SPLIT_ROWS": SPLIT_ROWS}
        module = load_module("gemm/split/split.cu", **macros)
        across = ceil_div(problem.n, 2 * THREADS)
        of_a = (problem.a, self.rows, k, self.a, *map(np.int32, self.a.shape[1:]))
        of_b = (problem.b, self.columns, k, n, self.b, *map(np.int32, self.b.shape[1:]))
        passes = (
            (module.get_function("measure_columns"), across * ceil_div(problem.k, MEASURED_ROWS), of_b[:4]),
            (module.get_function("split_columns"), across * ceil_div(problem.k, SPLIT_ROWS), of_b),
            (module.get_function("split_rows"), problem.m, of_a),
        )
        settle_doubts = fp32.register_tiled(problem, self.c, only=self.doubted)

        def run() -> Any:
            self.cleared.data.memset_async(0, self.cleared.nbytes)
            for kernel, blocks, arguments in passes:
                kernel((blocks,), (THREADS,), arguments)
            multiply()
            return settle_doubts()

        return run


def with_wgmma(gpu: Gpu, problem: SingleProblem, tiling: Tiling) -> Callable[[], Any]:
    split, m, n, k = Split(problem), problem.m, problem.n, problem.k
    return split.around(launcher(gpu, "sgemm", tiling, split.a[:, :m, :k], split.b[:, :k, :n], split.product))


def with_cp_async(problem: SingleProblem) -> Callable[[], Any]:
    kernel = CP_ASYNC.load("gemm/split/cp_async.cu", "sgemm", planes=2)
    split = Split(problem)
    (_, m, k), n = split.a.shape, split.b.shape[2]
    arguments = (split.a, split.b, *map(np.int32, (m, n, k)), split.product)
    return split.around(lambda: kernel(m, n, arguments))
