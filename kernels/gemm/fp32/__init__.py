"""The `sgemm` kernels that use the ordinary FP32 units."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...cuda_source import ceil_div, load_kernel, macros_of, round_up
from ..problems import SingleProblem

SIDE = 32


class Shape(NamedTuple):
    tile_m: int
    tile_n: int
    tile_k: int
    thread_m: int
    thread_n: int
    #: How many share an SM.
    blocks: int


LARGE, SMALL = Shape(128, 128, 8, 16, 8, 2), Shape(64, 64, 16, 4, 8, 4)
FLAT, NARROW = Shape(32, 128, 16, 4, 8, 4), Shape(128, 32, 16, 8, 4, 4)
LEAST_PIECE_DEPTH = 32


def choose_shape(m: int, n: int, k: int, sm_count: int) -> tuple[Shape, int]:
    """The tiles that waste least, and the pieces to cut K into so that they fill the GPU."""
    fills_gpu = m * n >= 4 * sm_count * LARGE.tile_m * LARGE.tile_n and min(m, n, k) >= 128
    shape = FLAT if m <= 32 else NARROW if n <= 32 else LARGE if fills_gpu else SMALL
    tiles = ceil_div(m, shape.tile_m) * ceil_div(n, shape.tile_n)
    return shape, max(1, min(shape.blocks * sm_count // tiles, k // LEAST_PIECE_DEPTH))


def entry_per_thread(problem: SingleProblem, name: str) -> Callable[[], Any]:
    kernel = load_kernel(f"gemm/fp32/{name}.cu", "sgemm", SIDE=SIDE)
    c = problem.new_output()
    grid = (ceil_div(problem.m, SIDE) * ceil_div(problem.n, SIDE),)

    def run() -> Any:
        kernel(grid, (SIDE, SIDE), (problem.a, problem.b, c, *problem.sizes))
        return c

    return run


def register_tiled(
    problem: SingleProblem, c: Any, only: Any = None, shape: Shape = LARGE, pieces: int = 1
) -> Callable[[], Any]:
    """Computes `c`, or `only` those of its tiles that are marked there."""
    aligned = problem.n % 4 == 0 and problem.k % 4 == 0
    kernel = load_kernel("gemm/fp32/register_tiled.cu", "sgemm", ALIGNED=aligned, **macros_of(shape))
    piece_depth = round_up(ceil_div(problem.k, pieces), shape.tile_k)
    pieces = ceil_div(problem.k, piece_depth)
    products = problem.xp.empty((pieces, *c.shape), np.float32) if pieces > 1 else c
    add_pieces = load_kernel("gemm/fp32/add_pieces.cu", "add_pieces") if pieces > 1 else None
    grid = (ceil_div(problem.m, shape.tile_m) * ceil_div(problem.n, shape.tile_n), pieces)
    block = (shape.tile_m * shape.tile_n // (shape.thread_m * shape.thread_n),)
    marks = np.uint64(0) if only is None else only
    arguments = (problem.a, problem.b, products, *problem.sizes, np.int32(piece_depth), marks)

    def run() -> Any:
        kernel(grid, block, arguments)
        if add_pieces:
            add_pieces((ceil_div(c.size, 128),), (128,), (products, np.int32(pieces), c, np.int32(c.size)))
        return c

    return run
