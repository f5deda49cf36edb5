"""Each benchmark's variants, as methods that allocate and return a call.

The memory that they reserve includes the copy of the output that the check keeps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from warpboard import Bench, Call
from warpboard.bench import Gpu

from ..common import cub
from .inputs import Inputs
from .keys import THRESHOLD, fills_int64
from .pipelined import pipelined_reduction, pipelined_sort, pipelined_transform
from .sample_sort import sample_sort
from .streaming import reducer, result_type, transformer


class Variants:
    def __init__(self, bench: Bench, inputs: Inputs) -> None:
        self.bench, self.inputs = bench, inputs

    @property
    def gpu(self) -> Gpu:
        assert self.bench.gpu
        return self.bench.gpu

    def on_gpu(self, launcher: Callable[[Any, Any], Callable[[], Any]], scratch: int = 0) -> Call:
        """An offload of `launcher(keys, out)`, whose output is as long as its input."""
        import cupy

        keys, host, landing = self.inputs.device, self.inputs.host, self.inputs.landing
        self.inputs.reserve(gpu=2 + scratch)
        return Call(
            launcher(keys, cupy.empty_like(keys)),
            upload=partial(keys.set, host),
            download=lambda output: output.get(out=landing),
        )

    def host_arrays(self, scratch: int = 0) -> tuple[Any, Any]:
        arrays = self.inputs.host, self.inputs.landing
        self.inputs.reserve(host=1 + scratch)
        return arrays


def _sorted_in_place(array: Any) -> Any:
    array.sort()
    return array


class Sort(Variants):
    def cpu(self) -> Call:
        host, landing = self.host_arrays()
        return Call(partial(_sorted_in_place, landing), reset=partial(np.copyto, landing, host))

    def cupy(self) -> Call:
        import cupy

        keys, host, landing = self.inputs.device, self.inputs.host, self.inputs.landing
        self.inputs.reserve(gpu=3)
        work = cupy.empty_like(keys)
        return Call(
            partial(_sorted_in_place, work),
            reset=partial(cupy.copyto, work, keys),
            upload=partial(work.set, host),
            download=lambda output: output.get(out=landing),
        )

    def cub(self) -> Call:
        return self.on_gpu(cub.radix_sort, scratch=1)

    def tuned(self) -> Call:
        return self.on_gpu(partial(sample_sort, self.gpu), scratch=1)

    def pipelined(self) -> Call:
        host, landing = self.host_arrays()
        self.inputs.reserve(gpu=3)
        return Call(pipelined_sort(self.gpu, host, landing), end_to_end=True)


class Transform(Variants):
    def cpu(self) -> Call:
        keys, out = self.host_arrays(scratch=1)
        divide, third = np.floor_divide if keys.dtype.kind == "i" else np.divide, np.empty_like(keys)
        return Call(lambda: np.add(np.multiply(keys, keys, out=out), divide(keys, 3, out=third), out=out))

    def cupy(self) -> Call:
        import cupy

        # Integers are multiplied unsigned, since signed overflow is undefined in C++.
        wrapping = "y = T(size_t(x) * size_t(x) + size_t(x / 3 - (x % 3 < 0)))"
        code = wrapping if self.inputs.dtype.startswith("int") else "y = x * x + x / 3"
        kernel = cupy.ElementwiseKernel("T x", "T y", code, "transform")
        return self.on_gpu(lambda keys, out: partial(kernel, keys, out))

    def tuned(self) -> Call:
        return self.on_gpu(lambda keys, out: partial(transformer(self.inputs.dtype), keys, out))

    def pipelined(self) -> Call:
        return Call(pipelined_transform(*self.host_arrays()), end_to_end=True)


def _download_result(output: Any) -> Any:
    return [part.get() for part in output] if isinstance(output, tuple) else output.get()


class Reduction(Variants, ABC):
    name: str

    @abstractmethod
    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]: ...

    def _offload(self, run: Callable[[], Any]) -> Call:
        return Call(run, upload=partial(self.inputs.device.set, self.inputs.host), download=_download_result)

    def _scratch(self, xp: Any, length: int, dtype: Any) -> Any:
        self.bench.require_memory(**{"host" if xp is np else "gpu": length * np.dtype(dtype).itemsize})
        return xp.empty(length, dtype)

    def cpu(self) -> Call:
        return Call(self.library_call(np, self.inputs.host))

    def cupy(self) -> Call:
        import cupy

        return self._offload(self.library_call(cupy, self.inputs.device))

    def tuned(self) -> Call:
        import cupy

        launch = reducer(self.gpu, self.name, self.inputs.dtype)
        out = cupy.empty(*result_type(self.name, self.inputs.dtype))
        return self._offload(partial(launch, self.inputs.device, out))

    def pipelined(self) -> Call:
        return Call(pipelined_reduction(self.gpu, self.name, self.inputs.host), end_to_end=True)


class Sum(Reduction):
    name = "sum"

    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        if not fills_int64(self.inputs.kind, self.inputs.dtype):
            return partial(xp.sum, keys)
        upper = self._scratch(xp, keys.size, keys.dtype)
        return lambda: (keys.sum(), xp.right_shift(keys, 32, out=upper).sum())


class CountIf(Reduction):
    name = "count_if"

    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        above = self._scratch(xp, keys.size, bool)
        return lambda: xp.count_nonzero(xp.greater(keys, THRESHOLD, out=above))


class Max(Reduction):
    name = "max"

    def library_call(self, xp: Any, keys: Any) -> Callable[[], Any]:
        return partial(xp.max, keys)
