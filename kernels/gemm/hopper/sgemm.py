"""FP32 products on the tensor cores: split, multiply, and compute again whatever is in doubt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard.bench import Gpu

from ...cuda_source import ceil_div, load_module
from .. import fp32
from ..padding import round_up
from ..problems import SingleProblem
from .launch import Tiling, launcher

THREADS, MEASURED_ROWS, SPLIT_ROWS = 256, 32, 8
LINE_BYTES, DOUBTED_TILE = 8, 128


def prepare(gpu: Gpu, problem: SingleProblem, tiling: Tiling = Tiling(128, 128, 2), **extra: Any) -> Callable[[], Any]:
    import cupy

    m, n, k = problem.sizes
    a_pitch, b_pitch = np.int32(round_up(problem.k, 64)), np.int32(round_up(problem.n, 64))
    a_planes = cupy.empty((2, problem.m, int(a_pitch)), np.float16)
    b_planes = cupy.empty((2, problem.k, int(b_pitch)), np.float16)
    rows = cupy.empty(problem.m * LINE_BYTES, np.uint8)
    tiles = ceil_div(problem.m, DOUBTED_TILE) * ceil_div(problem.n, DOUBTED_TILE)
    cleared = cupy.empty(problem.n * LINE_BYTES + tiles, np.uint8)
    columns, doubted = cleared[:-tiles], cleared[-tiles:]
    c = problem.new_output()

    split = load_module("gemm/hopper/split.cu", THREADS=THREADS, MEASURED_ROWS=MEASURED_ROWS, SPLIT_ROWS=SPLIT_ROWS)
    across = ceil_div(problem.n, 2 * THREADS)
    passes = [
        (split.get_function(name), (blocks,), arguments)
        for name, blocks, arguments in (
            ("measure_columns", across * ceil_div(problem.k, MEASURED_ROWS), (problem.b, columns, k, n)),
            ("split_columns", across * ceil_div(problem.k, SPLIT_ROWS), (problem.b, b_planes, columns, k, n, b_pitch)),
            ("split_rows", problem.m, (problem.a, a_planes, rows, m, k, a_pitch)),
        )
    ]
    planes = a_planes[:, :, : problem.k], b_planes[:, :, : problem.n]
    multiply = launcher(gpu, "sgemm", tiling, *planes, rows, columns, c, doubted, k, **extra)
    settle_doubts = fp32.register_tiled(problem, c, only=doubted)

    def run() -> Any:
        cleared.data.memset_async(0, cleared.nbytes)
        for kernel, grid, arguments in passes:
            kernel(grid, (THREADS,), arguments)
        multiply()
        return settle_doubts()

    run.doubted = doubted
    return run
