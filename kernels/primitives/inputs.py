"""One case's arrays, each made when a variant first asks for it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from warpboard import Bench

from ..common.arrays import array_module, moved, slices
from .keys import make_keys, straddle_threshold

#: Up to here NumPy makes and checks keys sooner than CuPy compiles its kernels.
MOST_KEYS_ON_HOST = 2**21


class Inputs:
    """A benchmark's `bench.inputs`: the same keys as a NumPy array, `host`, and as a CuPy array, `device`."""

    def __init__(self, bench: Bench, n: int, dtype: str, kind: str, straddle: bool) -> None:
        self.n, self.dtype, self.kind = n, dtype, kind
        self.nbytes = n * np.dtype(dtype).itemsize
        self._bench, self._straddle = bench, straddle

    @cached_property
    def xp(self) -> Any:
        """The library that makes and checks the keys."""
        gpu = self._bench.gpu
        return array_module(gpu and self.n > MOST_KEYS_ON_HOST and self.nbytes < gpu.memory_bytes / 3)

    def _make(self) -> Any:
        keys = make_keys(self.xp, self.n, self.dtype, self.kind)
        if self._straddle:
            straddle_threshold(keys)
        return keys

    @cached_property
    def host(self) -> Any:
        self.reserve(host=1)
        return self._make() if self.xp is np else self.device.get()

    @cached_property
    def device(self) -> Any:
        import cupy

        self.reserve(gpu=1)
        return cupy.asarray(self.host) if self.xp is np else self._make()

    @cached_property
    def landing(self) -> Any:
        """A pageable array for outputs as long as the keys, with its pages already mapped."""
        self.reserve(host=1)
        return np.ones(self.n, self.dtype)

    def reserve(self, *, gpu: float = 0, host: float = 0) -> None:
        """Skip unless there is room for this many more arrays like the keys."""
        self._bench.require_memory(gpu=gpu * self.nbytes, host=host * self.nbytes)

    def in_slices(self, array: Any = None) -> Iterator[Any]:
        """The keys, or an array as long, in pieces that `xp` can work on with little memory."""
        if array is None:
            array = self.host if self.xp is np else self.device
        assert array.shape == (self.n,), f"the output has shape {array.shape}, not ({self.n},)"
        assert array.dtype == self.dtype, f"the output has dtype {array.dtype}, not {self.dtype}"
        return (moved(array[part], self.xp) for part in slices(self.n, self.xp))
