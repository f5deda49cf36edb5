"""Gives FP16 kernels the whole tiles or aligned rows that they need. The copies are inside the clock."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..cuda_source import ceil_div, load_kernel, round_up

HALVES_PER_THREAD, MOST_THREADS = 8, 256


def _copier(source: Any, target: Any, rows: int, columns: int) -> Callable[[], None]:
    kernel = load_kernel("gemm/repitch.cu", "repitch")
    pieces = ceil_div(columns, HALVES_PER_THREAD * MOST_THREADS)
    threads = round_up(ceil_div(columns, HALVES_PER_THREAD * pieces), 32)
    arguments = (source, np.int32(source.shape[1]), target, np.int32(target.shape[1]), np.int32(columns))
    return lambda: kernel((rows, pieces), (threads,), arguments)


class Padding:
    def __init__(self) -> None:
        self._before: list[Callable[[], None]] = []
        self._after: list[Callable[[], None]] = []
        self._result: Any = None

    def input(self, matrix: Any, row_multiple: int, column_multiple: int) -> Any:
        """The matrix if its shape will do, or else a larger one with zeros around it."""
        import cupy

        rows, columns = matrix.shape
        shape = round_up(rows, row_multiple), round_up(columns, column_multiple)
        if shape == matrix.shape:
            return matrix
        padded = cupy.zeros(shape, matrix.dtype)
        self._before.append(_copier(matrix, padded, rows, columns))
        return padded

    def output(self, like: Any, shape: tuple[int, int]) -> Any:
        """An array of `shape` for the kernel to write. Its corner becomes the result."""
        import cupy

        self._result = cupy.empty_like(like)
        if shape == like.shape:
            return self._result
        padded = cupy.empty(shape, like.dtype)
        self._after.append(_copier(padded, self._result, *like.shape))
        return padded

    def around(self, launch: Callable[[], None]) -> Callable[[], Any]:
        def run() -> Any:
            for step in (*self._before, launch, *self._after):
                step()
            return self._result

        return run
