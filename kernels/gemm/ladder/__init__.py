"""The `mma.sync` rungs of `hgemm`, and their kin for Volta and Ampere."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...cuda_source import load_kernel, macros_of
from ..padding import Padding
from ..problems import HalfProblem


class Shape(NamedTuple):
    tile_m: int
    tile_n: int
    tile_k: int
    warp_m: int
    warp_n: int


class Rung(NamedTuple):
    shape: Shape
    stages: int = 1
    #: Halves added to each row of a tile in shared memory.
    row_padding: int = 0
    #: How many blocks an SM's registers must hold.
    blocks: int = 1

    def load(
        self, file: str, name: str, half_sums: bool = False, planes: int = 1
    ) -> Callable[[int, int, tuple[Any, ...]], None]:
        """A function that launches the kernel on an m by n output of whole tiles."""
        tile_m, tile_n, tile_k, warp_m, warp_n = self.shape
        halves = tile_m * (tile_k + self.row_padding) + tile_k * (tile_n + self.row_padding)
        shared = 2 * halves * planes * self.stages
        macros = {"STAGES": self.stages, "BLOCKS": self.blocks, "HALF_SUMS": half_sums}
        kernel = load_kernel(file, name, shared, **macros_of(self.shape), **macros)
        block = (32 * (tile_m // warp_m) * (tile_n // warp_n),)
        return lambda m, n, arguments: kernel(
            (m // tile_m * (n // tile_n),), block, arguments, shared_mem=shared
        )


def rungs(half_sums: bool = False) -> dict[str, Rung]:
    """FP16 sums take half the registers, which buys a second block on an SM, or later a larger tile."""
    first = Rung(Shape(128, 128, 64, 64, 32), blocks=2 if half_sums else 1)
    larger = Shape(256, 256, 32, 128, 64) if half_sums else Shape(128, 256, 32, 64, 64)
    return {
        **dict.fromkeys(("tiled", "vectorized", "swizzled", "prefetched"), first),
        "retiled": Rung(larger),
        "double-buffered": Rung(larger, stages=2),
        "cp-async": Rung(Shape(128, 128, 64, 64, 64), stages=3),
        "wmma": Rung(Shape(128, 128, 32, 64, 64), stages=2, row_padding=8),
    }


def prepare(problem: HalfProblem, name: str) -> Callable[[], Any]:
    rung = rungs(problem.half_sums)[name]
    kernel = rung.load(f"gemm/ladder/{name.replace('-', '_')}.cu", "hgemm", problem.half_sums)
    tile_m, tile_n, tile_k, *_ = rung.shape
    padding = Padding()
    a = padding.input(problem.a, tile_m, tile_k)
    b = padding.input(problem.b, tile_k, tile_n)
    c = padding.input(problem.c, tile_m, tile_n)
    d = padding.output(problem.c, c.shape)
    (m, k), n = a.shape, b.shape[1]
    arguments = (a, b, c, d, *map(np.int32, (m, n, k)), np.float32(problem.alpha), np.float32(problem.beta))
    return padding.around(lambda: kernel(m, n, arguments))
