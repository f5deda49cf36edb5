"""Bandwidth within the device, and between it and the host."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from warpboard import Bench, InputError

from ..cuda_source import ceil_div, load_kernel

VECTOR_BYTES = 16
COPY_THREADS, READ_THREADS, READ_BLOCKS_PER_SM = 256, 1024, 2

Run = Callable[[], Any]


class Source:
    """Random words on the GPU, made on first use."""

    def __init__(self, bench: Bench, gpu_copies: float, host_copies: float = 0) -> None:
        self._bench, self._bytes = bench, bench.size("bytes")
        self._needs = {"gpu": gpu_copies * self._bytes, "host": host_copies * self._bytes}
        if self._bytes % VECTOR_BYTES:
            raise InputError(f"bytes must be a multiple of {VECTOR_BYTES}, not {self._bytes}")

    def _sweep(self, kernel: str, *arrays: Any) -> int:
        """The one number that the kernel leaves."""
        import cupy

        assert self._bench.gpu
        answer, blocks = cupy.zeros(1, np.uint32), READ_BLOCKS_PER_SM * self._bench.gpu.sm_count
        arguments = (*arrays, answer, np.uint64(self._bytes // 4))
        load_kernel("ceilings/memory.cu", kernel)((blocks,), (READ_THREADS,), arguments)
        return int(answer.get()[0])

    @cached_property
    def words(self) -> Any:
        import cupy

        self._bench.require_memory(**self._needs)
        words = cupy.empty(self._bytes // 4, np.uint32)
        self._wrapped_sum = self._sweep("scramble", words)
        return words

    def equals(self, output: Any) -> bool:
        if isinstance(output, np.ndarray):
            return np.array_equal(output, self.words.get())
        return not self._sweep("differ", output, self.words)

    def adds_up_to(self, sums: Any) -> bool:
        return int(sums.get().sum()) % 2**32 == self._wrapped_sum


def copy(bench: Bench, bytes: int) -> None:
    """Device to device, counting the bytes read and the bytes written."""
    source = Source(bench, gpu_copies=5)

    def by_driver() -> Run:
        words, target = source.words, np.empty_like(source.words)

        def run() -> Any:
            target.data.copy_from_device_async(words.data, bytes)
            return target

        return run

    def by_kernel() -> Run:
        kernel, count = load_kernel("ceilings/memory.cu", "copy"), bytes // VECTOR_BYTES
        words, target = source.words, np.empty_like(source.words)

        def run() -> Any:
            kernel((ceil_div(count, COPY_THREADS),), (COPY_THREADS,), (words, target, np.uint64(count)))
            return target

        return run

    bench.work(bytes=2 * bytes)
    bench.expect(source.equals)
    bench.prepare("memcpy", by_driver)
    bench.prepare("kernel", by_kernel)


def read(bench: Bench, bytes: int) -> None:
    """Device memory that is only read."""
    source = Source(bench, gpu_copies=1.1)

    def by_kernel() -> Run:
        import cupy

        assert bench.gpu
        kernel, blocks = load_kernel("ceilings/memory.cu", "read"), READ_BLOCKS_PER_SM * bench.gpu.sm_count
        sums = cupy.empty(blocks * READ_THREADS, cupy.uint32)
        arguments = (source.words, sums, np.uint64(bytes // VECTOR_BYTES))

        def run() -> Any:
            kernel((blocks,), (READ_THREADS,), arguments)
            return sums

        return run

    bench.work(bytes=bytes)
    bench.expect(source.adds_up_to)
    bench.prepare("kernel", by_kernel)


def _transfer(bench: Bench, move: Callable[[Any, Any], Any]) -> None:
    source = Source(bench, gpu_copies=4, host_copies=5)

    def prepare(pinned: bool) -> Run:
        import cupyx

        words = source.words
        host = (cupyx.empty_pinned if pinned else np.empty)(words.shape, words.dtype)
        return partial(move, words.get(out=host), words.copy())

    bench.work(bytes=bench.size("bytes"))
    bench.expect(source.equals)
    bench.prepare("pinned", partial(prepare, True))
    bench.prepare("pageable", partial(prepare, False))


def h2d(bench: Bench, bytes: int) -> None:
    """Host to device."""

    def upload(host: Any, device: Any) -> Any:
        device.data.copy_from_host_async(host.ctypes.data, bytes)
        return device

    _transfer(bench, upload)


def d2h(bench: Bench, bytes: int) -> None:
    """Device to host."""

    def download(host: Any, device: Any) -> Any:
        device.data.copy_to_host_async(host.ctypes.data, bytes)
        return host

    _transfer(bench, download)
