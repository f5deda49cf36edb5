"""Array code that runs on NumPy or CuPy alike. `xp` is either module."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from warpboard.arrays import is_cupy, to_host

#: Work on this many elements at a time stays in a CPU's cache, or fills a GPU.
SLICE_LENGTHS = {"numpy": 2**17, "cupy": 2**24}


def array_module(on_gpu: object) -> Any:
    return importlib.import_module("cupy") if on_gpu else np


def module_of(array: Any) -> Any:
    return array_module(is_cupy(array))


def moved(array: Any, xp: Any) -> Any:
    """The array on the host or on the GPU, copied only if it is not there yet."""
    return to_host(array) if xp is np else xp.asarray(array)


def slices(count: int, xp: Any) -> Iterator[slice]:
    step = SLICE_LENGTHS[xp.__name__]
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def scramble(numbers: Any) -> Any:
    """The SplitMix64 hash of each uint64: random bits that are the same on every device."""
    bits = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def first_of_runs(keys: Any) -> Any:
    """Whether each key differs from the one before."""
    first = module_of(keys).ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    return first
