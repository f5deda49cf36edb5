"""Launches `hgemm.cu` with the tiling that suits the shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard.bench import Gpu

from ...cuda_source import ceil_div
from ..padding import Padding
from ..problems import HalfProblem
from .launch import WARP_ROWS, Tiling, launcher, tensor_map

TILINGS = {Tiling(128, 256, 2): 1.0, Tiling(128, 128, 2): 0.85, Tiling(128, 64): 0.6, Tiling(64, 64): 0.4}


def choose_tiling(m: int, n: int, sm_count: int) -> Tiling:
    def cost(tiling: Tiling) -> float:
        return (
            ceil_div(tiling.tiles(m, n) * tiling.cluster, sm_count)
            * tiling.tile_m
            * tiling.tile_n
            / TILINGS[tiling]
        )

    return min(TILINGS, key=cost)


def prepare(gpu: Gpu, problem: HalfProblem, tiling: Tiling | None = None) -> Callable[[], Any]:
    tiling = tiling or choose_tiling(problem.m, problem.n, gpu.sm_count)
    padding = Padding()
    # TMA needs rows that start on 16 bytes. Those that must be copied anyway get whole cache lines.
    a, b, c = (padding.input(matrix, 1, 64 if matrix.shape[1] % 8 else 1) for matrix in problem.matrices)
    d = padding.output(problem.c, c.shape)
    buffer_bytes = 2 * tiling.tile_m * (128 if tiling.tile_n == 256 else tiling.tile_n)
    arguments = tensor_map(c, WARP_ROWS), tensor_map(d, WARP_ROWS)
    scalars = np.float32(problem.alpha), np.float32(problem.beta)
    return padding.around(
        launcher(gpu, "hgemm", tiling, a, b, *arguments, *scalars, buffer_bytes=buffer_bytes)
    )
