"""Bandwidth within the device, and between it and the host."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from warpboard import Bench, InputError

from ..cuda_source import ceil_div, load_kernel

VECTOR_BYTES = 16
COPY_THREADS, READ_THREADS, READ_BLOCKS_PER_SM = 256, 1024, 2

Run = Callable[[], Any]


def _random_words(bench: Bench, gpu_copies: float, host_copies: float = 0) -> Run:
    """A function that gives the benchmark's input on the GPU, made on first use."""
    size = bench.size("bytes")
    if size % VECTOR_BYTES:
        raise InputError(f"bytes must be a multiple of {VECTOR_BYTES}, not {size}")

    @cache
    def words() -> Any:
        import cupy

        bench.require_memory(gpu=gpu_copies * size, host=host_copies * size)
        return cupy.random.default_rng(0).random(size // 4, cupy.float32).view(cupy.uint32)

    return words


def copy(bench: Bench, bytes: int) -> None:
    """Device to device, counting the bytes read and the bytes written."""
    source = _random_words(bench, gpu_copies=5)

    def by_driver() -> Run:
        words, target = source(), np.empty_like(source())

        def run() -> Any:
            target.data.copy_from_device_async(words.data, bytes)
            return target

        return run

    def by_kernel() -> Run:
        kernel, count = load_kernel("ceilings/memory.cu", "copy"), bytes // VECTOR_BYTES
        words, target = source(), np.empty_like(source())

        def run() -> Any:
            kernel((ceil_div(count, COPY_THREADS),), (COPY_THREADS,), (words, target, np.uint64(count)))
            return target

        return run

    bench.work(bytes=2 * bytes)
    bench.expect(lambda output: (output == source()).all())
    bench.prepare("memcpy", by_driver)
    bench.prepare("kernel", by_kernel)


def read(bench: Bench, bytes: int) -> None:
    """Device memory that is only read."""
    source = _random_words(bench, gpu_copies=1.1)

    def by_kernel() -> Run:
        import cupy

        assert bench.gpu
        kernel, blocks = load_kernel("ceilings/memory.cu", "read"), READ_BLOCKS_PER_SM * bench.gpu.sm_count
        sums = cupy.empty(blocks * READ_THREADS, cupy.uint32)
        arguments = (source(), sums, np.uint64(bytes // VECTOR_BYTES))

        def run() -> Any:
            kernel((blocks,), (READ_THREADS,), arguments)
            return sums

        return run

    bench.work(bytes=bytes)
    bench.expect(lambda sums: (int(sums.sum()) - int(source().sum())) % 2**32 == 0)
    bench.prepare("kernel", by_kernel)


def _transfer(bench: Bench, move: Callable[[Any, Any], Any]) -> None:
    source = _random_words(bench, gpu_copies=4, host_copies=5)
    expected = cache(lambda: source().get())

    def prepare(pinned: bool) -> Run:
        import cupyx

        host = (cupyx.empty_like_pinned if pinned else np.empty_like)(expected())
        host[:] = expected()
        return partial(move, host, source().copy())

    bench.work(bytes=bench.size("bytes"))
    bench.expect(
        lambda output: np.array_equal(output.get() if hasattr(output, "get") else output, expected())
    )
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
