"""Spoils a variant's output buffers, so that only a call that writes them can pass its check."""

import math
import sys
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from warpboard.arrays import is_cupy, is_tensor

POISON = 0xFF  # NaN in every float type, -1 in signed integers
# Above this, malloc takes fresh pages from the kernel and never hands a block out again.
LARGEST_REUSED_HOST_BYTES = 32 * 2**20


def _arrays_in(output: Any) -> Iterator[Any]:
    if isinstance(output, tuple | list):
        for part in output:
            yield from _arrays_in(part)
    elif is_tensor(output):
        yield output.detach()
    elif is_cupy(output) or (isinstance(output, np.ndarray) and output.flags.writeable):
        yield output


def _poison(array: Any) -> None:
    if is_tensor(array):
        with sys.modules["torch"].inference_mode():  # Tensors made in that mode change only in it.
            array.fill_(math.nan if array.is_floating_point() else 127)
    elif array.dtype.kind == "b":
        array[...] = ~array
    elif is_cupy(array) and array.flags.c_contiguous:
        array.data.memset_async(POISON, array.nbytes)  # Assigning would compile a kernel for each type.
    elif array.dtype.kind in "iufc":
        array[...] = np.full(array.dtype.itemsize, POISON, np.uint8).view(array.dtype)[0]


def _twin_makers(arrays: list[Any]) -> Iterator[Callable[[], Any]]:
    for array in arrays:
        if is_tensor(array):
            yield partial(sys.modules["torch"].empty, array.shape, dtype=array.dtype, device=array.device)
        elif isinstance(array, np.ndarray) and array.nbytes <= LARGEST_REUSED_HOST_BYTES:
            yield partial(np.empty, array.shape, array.dtype)


def _recall(array: Any) -> Callable[[], Any]:
    """A NumPy array that owns its memory, and that nobody else holds, is free to vanish."""
    return weakref.ref(array) if isinstance(array, np.ndarray) and array.flags.owndata else lambda: array


class Outputs:
    """The arrays that a first call returned, which later calls may return again.

    A variant that returns its own input would spoil it for the others, so leaving the block restores them.
    """

    def __init__(self, first_call: Callable[[], Any]) -> None:
        arrays = list(_arrays_in(first_call()))
        self._twin_makers = list(_twin_makers(arrays))
        recalls = [_recall(array) for array in arrays]
        del arrays
        self._arrays = [array for recall in recalls if (array := recall()) is not None]
        self._saved = [array.clone() if is_tensor(array) else array.copy() for array in self._arrays]

    def poison(self) -> None:
        # Twins are freed at once, and are then the blocks that the next call gets for fresh outputs.
        for array in (*self._arrays, *(make() for make in self._twin_makers)):
            _poison(array)

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, *_: object) -> None:
        for array, original in zip(self._arrays, self._saved, strict=True):
            if is_tensor(array):
                with sys.modules["torch"].inference_mode():
                    array.copy_(original)
            else:
                np.copyto(array, original)
