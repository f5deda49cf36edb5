"""Offloads from and to pageable host arrays.

The driver stages pageable memory on one thread, at a fraction of the bus's speed. Here every core takes
chunks through a pinned buffer and a stream of its own, so host copies, transfers and kernels all overlap.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import psutil

from warpboard.bench import Gpu

from ..cuda_source import ceil_div, round_up
from .sample_sort import SampleSort
from .streaming import reducer, result_type, transformer

MOST_LANES = 12
#: Chunks are a multiple of the first, which keeps them aligned.
LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES = 2**21, 2**23


class Lane:
    """What one thread needs to move a chunk. Its stream is current while it works."""

    def __init__(self, length: int, dtype: Any) -> None:
        import cupy
        import cupyx

        self.stream = cupy.cuda.Stream(non_blocking=True)
        self._pinned = cupyx.empty_pinned(length, dtype)

    def upload(self, host: Any, device: Any) -> Any:
        self.stream.synchronize()
        staged = self._pinned[: host.size]
        np.copyto(staged, host)
        device.set(staged, self.stream)
        return device

    def download(self, device: Any, host: Any) -> None:
        np.copyto(host, device.get(self.stream, out=self._pinned[: host.size]))


class Pipeline:
    def __init__(self, host: Any) -> None:
        import cupy

        cores = min(MOST_LANES, len(psutil.Process().cpu_affinity()))
        chunk_bytes = min(MOST_CHUNK_BYTES, round_up(ceil_div(host.nbytes, cores), LEAST_CHUNK_BYTES))
        self.chunk_length = min(host.size, chunk_bytes // host.itemsize)
        self.chunks = [slice(at, at + self.chunk_length) for at in range(0, host.size, self.chunk_length)]
        self.lanes = [Lane(self.chunk_length, host.dtype) for _ in self.chunks[:cores]]
        self._threads = ThreadPoolExecutor(cores, initializer=cupy.cuda.Device().use)

    def for_each_chunk(self, work: Callable[[Lane, slice], object]) -> None:
        """Return when the host and the GPU are done with every chunk."""
        waiting = iter(self.chunks)

        def drain(lane: Lane) -> None:
            with lane.stream:
                for chunk in waiting:
                    work(lane, chunk)
            lane.stream.synchronize()

        others = [self._threads.submit(drain, lane) for lane in self.lanes[1:]]
        drain(self.lanes[0])
        for other in others:
            other.result()


def pipelined_reduction(gpu: Gpu, reduction: str, host: Any) -> Callable[[], Any]:
    import cupy

    pipeline = Pipeline(host)
    length, dtype = result_type(reduction, host.dtype.name)
    partials = cupy.empty((len(pipeline.chunks), length), dtype)
    tools = {
        lane: (
            reducer(gpu, reduction, pipeline.chunk_length, host.dtype.name),
            cupy.empty(pipeline.chunk_length, host.dtype),
        )
        for lane in pipeline.lanes
    }

    def reduce_chunk(lane: Lane, chunk: slice) -> None:
        (launch, buffer), keys = tools[lane], host[chunk]
        launch(lane.upload(keys, buffer[: keys.size]), partials[chunk.start // pipeline.chunk_length])

    def run() -> Any:
        pipeline.for_each_chunk(reduce_chunk)
        return (np.max if reduction == "max" else np.sum)(partials.get(), axis=0)

    return run


def pipelined_transform(host: Any, landing: Any) -> Callable[[], Any]:
    import cupy

    pipeline = Pipeline(host)
    launch = transformer(pipeline.chunk_length, host.dtype.name)
    buffers = {
        lane: [cupy.empty(pipeline.chunk_length, host.dtype) for _ in range(2)] for lane in pipeline.lanes
    }

    def transform_chunk(lane: Lane, chunk: slice) -> None:
        keys, out = (buffer[: host[chunk].size] for buffer in buffers[lane])
        lane.download(launch(lane.upload(host[chunk], keys), out), landing[chunk])

    def run() -> Any:
        pipeline.for_each_chunk(transform_chunk)
        return landing

    return run


def pipelined_sort(gpu: Gpu, host: Any, landing: Any) -> Callable[[], Any]:
    """No key's place is known until all have arrived, so only the copies overlap."""
    import cupy

    pipeline = Pipeline(host)
    keys, out = cupy.empty(host.size, host.dtype), cupy.empty(host.size, host.dtype)
    launch = SampleSort(gpu, keys, out)

    def run() -> Any:
        pipeline.for_each_chunk(lambda lane, chunk: lane.upload(host[chunk], keys[chunk]))
        launch()
        cupy.cuda.get_current_stream().synchronize()
        pipeline.for_each_chunk(lambda lane, chunk: lane.download(out[chunk], landing[chunk]))
        return landing

    return run
