"""Launches `hgemm.cu`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard.bench import Gpu

from ..padding import Padding
from ..problems import HalfProblem
from .launch import WARP_ROWS, launcher, tensor_map
from .tiling import Tiling


def prepare(gpu: Gpu, problem: HalfProblem, tiling: Tiling) -> Callable[[], Any]:
    padding = Padding()
    # TMA needs rows that start on 16 bytes. Those that must be copied anyway get whole cache lines.
    a, b, c = (padding.input(matrix, 1, 64 if matrix.shape[1] % 8 else 1) for matrix in problem.matrices)
    d = padding.output(problem.c, c.shape)
    # The widest tile's C passes through in two parts.
    buffer_bytes = 2 * tiling.tile_m * (128 if tiling.tile_n == 256 else tiling.tile_n)
    arguments = tensor_map(c, WARP_ROWS), tensor_map(d, WARP_ROWS)
    scalars = np.float32(problem.alpha), np.float32(problem.beta)
    return padding.around(
        launcher(gpu, "hgemm", tiling, a, b, *arguments, *scalars, buffer_bytes=buffer_bytes)
    )
