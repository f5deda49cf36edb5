"""The `mma.sync` rungs of `hgemm`, and their kin for Volta and Ampere."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...cuda_source import load_kernel
from ..padding import Padding
from ..problems import HalfProblem


class Shape(NamedTuple):
    tile_m: int
    tile_n: int
    tile_k: int
    warp_m: int
    warp_n: int
    blocks: int = 1


class Rung(NamedTuple):
    shape: Shape
    stages: int = 1
    #: Halves added to each row of a tile in shared memory.
    row_padding: int = 0


FIRST_SHAPE = Shape(128, 128, 64, 64, 32)
LARGER_SHAPE = Shape(128, 256, 32, 64, 64)
RUNGS = {
    "tiled": Rung(FIRST_SHAPE),
    "vectorized": Rung(FIRST_SHAPE),
    "swizzled": Rung(FIRST_SHAPE),
    "prefetched": Rung(FIRST_SHAPE),
    "retiled": Rung(LARGER_SHAPE),
    "double-buffered": Rung(LARGER_SHAPE, stages=2),
    "cp-async": Rung(LARGER_SHAPE, stages=4),
    "wmma": Rung(Shape(128, 128, 32, 64, 64), stages=2, row_padding=8),
}


def prepare(problem: HalfProblem, name: str) -> Callable[[], Any]:
    shape, stages, row_padding = RUNGS[name]
    tile_m, tile_n, tile_k, warp_m, warp_n, _ = shape
    shared = 2 * stages * (tile_m * (tile_k + row_padding) + tile_k * (tile_n + row_padding))
    macros = {field.upper(): value for field, value in shape._asdict().items()}
    file = f"gemm/ladder/{name.replace('-', '_')}.cu"
    kernel = load_kernel(file, "hgemm", shared, STAGES=stages, HALF_SUMS=problem.half_sums, **macros)

    padding = Padding()
    a = padding.input(problem.a, tile_m, tile_k)
    b = padding.input(problem.b, tile_k, tile_n)
    c = padding.input(problem.c, tile_m, tile_n)
    d = padding.output(problem.c, c.shape)
    (m, k), n = a.shape, b.shape[1]
    arguments = (a, b, c, d, *np.int32([m, n, k]), *np.float32([problem.alpha, problem.beta]))
    grid, block = (m // tile_m * (n // tile_n),), (32 * (tile_m // warp_m) * (tile_n // warp_n),)
    return padding.around(lambda: kernel(grid, block, arguments, shared_mem=shared))
