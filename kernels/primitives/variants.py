"""Each benchmark's variants, as methods that allocate and return a call.

The memory that they reserve includes the copy of the output that the check keeps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from warpboard import Bench, Call
from warpboard.bench import Gpu

from ..common import cub
from .inputs import Inputs
from .keys import THRESHOLD, fills_int64
from .pipelined import pipelined_reduction, pipelined_sort, pipelined_transform
from .sample_sort import SampleSort
from .streaming import reducer, result_type, transformer


@dataclass
class Variants(ABC):
    bench: Bench
    inputs: Inputs
    #: Without transfers, GPU variants need no host arrays and have no `h2d`, `d2h` or `total`.
    transfers: bool

    @property
    def gpu(self) -> Gpu:
        assert self.bench.gpu
        return self.bench.gpu

    def on_gpu(self) -> dict[str, Callable[[], Call]]:
        return {"cupy": self.cupy, "tuned": self.tuned} | (
            {"pipelined": self.pipelined} if self.transfers else {}
        )

    def offload(self, call: Call, keys: Any) -> Call:
        """Add the copies to a call that reads `keys`."""
        if not self.transfers:
            return call
        return replace(call, upload=partial(keys.set, self.inputs.host), download=self.downloader())

    @abstractmethod
    def downloader(self) -> Callable[[Any], object]: ...

    @abstractmethod
    def cpu(self) -> Call: ...

    @abstractmethod
    def cupy(self) -> Call: ...

    @abstractmethod
    def tuned(self) -> Call: ...

    @abstractmethod
    def pipelined(self) -> Call: ...


class ArrayVariants(Variants):
    """The output is as long as the keys."""

    def downloader(self) -> Callable[[Any], object]:
        landing = self.inputs.landing
        return lambda output: output.get(out=landing)

    def device_arrays(self, scratch: int = 0) -> tuple[Any, Any]:
        import cupy

        keys = self.inputs.device
        self.inputs.reserve(gpu=2 + scratch)
        return keys, cupy.empty_like(keys)

    def host_arrays(self, scratch: int = 0) -> tuple[Any, Any]:
        arrays = self.inputs.host, self.inputs.landing
        self.inputs.reserve(host=1 + scratch)
        return arrays


def _sorted_in_place(array: Any) -> Any:
    array.sort()
    return array


class Sort(ArrayVariants):
    def on_gpu(self) -> dict[str, Callable[[], Call]]:
        return super().on_gpu() | {"cub": self.cub}

    def cpu(self) -> Call:
        keys, out = self.host_arrays()
        return Call(partial(_sorted_in_place, out), reset=partial(np.copyto, out, keys))

    def cupy(self) -> Call:
        import cupy

        keys, out = self.device_arrays(scratch=1)
        if keys.size == 1:  # In place there would be nothing to time.
            return self.offload(Call(partial(cupy.sort, keys)), keys)
        return self.offload(Call(partial(_sorted_in_place, out), reset=partial(cupy.copyto, out, keys)), out)

    def cub(self) -> Call:
        keys, out = self.device_arrays(scratch=1)
        return self.offload(Call(cub.radix_sort(keys, out)), keys)

    def tuned(self) -> Call:
        keys, out = self.device_arrays(scratch=1)
        return self.offload(Call(SampleSort(self.gpu, keys, out)), keys)

    def pipelined(self) -> Call:
        arrays = self.host_arrays()
        self.inputs.reserve(gpu=3)
        return Call(pipelined_sort(self.gpu, *arrays), end_to_end=True)


class Transform(ArrayVariants):
    def cpu(self) -> Call:
        keys, out = self.host_arrays(scratch=1)
        divide, third = np.floor_divide if keys.dtype.kind == "i" else np.divide, np.empty_like(keys)
        return Call(lambda: np.add(np.multiply(keys, keys, out=out), divide(keys, 3, out=third), out=out))

    def cupy(self) -> Call:
        import cupy

        keys, out = self.device_arrays()
        # Integers are multiplied unsigned, since signed overflow is undefined in C++.
        wrapping = "y = T(size_t(x) * size_t(x) + size_t(x / 3 - (x % 3 < 0)))"
        code = wrapping if keys.dtype.kind == "i" else "y = x * x + x / 3"
        return self.offload(
            Call(partial(cupy.ElementwiseKernel("T x", "T y", code, "transform"), keys, out)), keys
        )

    def tuned(self) -> Call:
        keys, out = self.device_arrays()
        return self.offload(Call(partial(transformer(keys.size, self.inputs.dtype), keys, out)), keys)

    def pipelined(self) -> Call:
        return Call(pipelined_transform(*self.host_arrays()), end_to_end=True)


class Reduction(Variants):
    name: str

    @abstractmethod
    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        """The work as NumPy or CuPy does it."""

    def scratch(self, xp: Any, dtype: Any) -> Any:
        size = self.inputs.n * np.dtype(dtype).itemsize
        self.bench.require_memory(**{"host" if xp is np else "gpu": size})
        return xp.empty(self.inputs.n, dtype)

    def downloader(self) -> Callable[[Any], object]:
        return lambda output: [part.get() for part in output] if isinstance(output, tuple) else output.get()

    def cpu(self) -> Call:
        return Call(self.library_call(np, self.inputs.host))

    def cupy(self) -> Call:
        import cupy

        return self.offload(Call(self.library_call(cupy, self.inputs.device)), self.inputs.device)

    def tuned(self) -> Call:
        import cupy

        keys, out = self.inputs.device, cupy.empty(*result_type(self.name, self.inputs.dtype))
        return self.offload(
            Call(partial(reducer(self.gpu, self.name, keys.size, self.inputs.dtype), keys, out)), keys
        )

    def pipelined(self) -> Call:
        return Call(pipelined_reduction(self.gpu, self.name, self.inputs.host), end_to_end=True)


class Sum(Reduction):
    name = "sum"

    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        if not fills_int64(self.inputs.kind, self.inputs.dtype):
            return partial(keys.sum)
        upper = self.scratch(xp, keys.dtype)
        return lambda: (keys.sum(), xp.right_shift(keys, 32, out=upper).sum())


class CountIf(Reduction):
    name = "count_if"

    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        above = self.scratch(xp, bool)
        return lambda: xp.count_nonzero(xp.greater(keys, THRESHOLD, out=above))


class Max(Reduction):
    name = "max"

    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        return partial(keys.max)
