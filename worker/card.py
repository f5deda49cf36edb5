"""The GPU in use: its facts, its memory, and the kernels that surround a timed call."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from warpboard.bench import Gpu

from .driver import AllStreams
from .poison import POISON

EVICTED_CACHE_MULTIPLE = 2
EVICT_THREADS = 1024
# The fields of `Gate` in harness.cu.
OPENED, EXPIRED, WAITED = range(3)


def torch_cuda() -> Any:
    """`torch.cuda`, if the user's code has started it."""
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    return cuda if cuda and cuda.is_initialized() else None


class Card:
    """The current device."""

    def __init__(self) -> None:
        device = cupy.cuda.Device()
        device.use()
        facts = cupy.cuda.runtime.getDeviceProperties(device.id)
        self.gpu = Gpu(
            name=facts["name"].decode(),
            capability=facts["major"] * 10 + facts["minor"],
            sm_count=facts["multiProcessorCount"],
            l2_bytes=facts["l2CacheSize"],
            shared_bytes_per_block=facts["sharedMemPerBlockOptin"],
            memory_bytes=facts["totalGlobalMem"],
            integrated=bool(facts["integrated"]),
        )
        self.pci_bus_id: str = device.pci_bus_id
        self._pool = cupy.get_default_memory_pool()
        module = cupy.RawModule(code=Path(__file__).with_name("harness.cu").read_text(encoding="utf-8"))
        self._gate, self._end, self._evict = (
            module.get_function(f"warpboard_{name}") for name in ("gate", "end", "evict")
        )
        self._zeros = cupy.zeros(EVICTED_CACHE_MULTIPLE * self.gpu.l2_bytes, cupy.uint8)
        self._pinned = cupy.cuda.alloc_pinned_memory(24)
        self._gate_state = np.frombuffer(self._pinned, np.uint64, 3)
        self._gate_state[:] = 0
        self._ticket = 0
        self.all_streams = AllStreams() if AllStreams.available() else None
        self._gate_passed, self._streams_ended = (cupy.cuda.Event(disable_timing=True) for _ in range(2))
        # Loading a kernel waits for the device, so none may be loaded behind a closed gate.
        self.evict_cache()
        self.mark_end()
        with self.gate(0):
            pass
        self.synchronize()

    def versions(self) -> dict[str, str]:
        runtime = cupy.cuda.runtime.runtimeGetVersion()
        return {
            "cuda": f"{runtime // 1000}.{runtime % 1000 // 10}",
            "nvrtc": ".".join(map(str, cupy.cuda.nvrtc.getVersion())),
        }

    def synchronize(self) -> None:
        cupy.cuda.runtime.deviceSynchronize()

    def on_stream(self, stream: Any) -> AbstractContextManager[Any]:
        """Make a stream of CuPy's or PyTorch's, or a raw handle, the current one."""
        if not hasattr(stream, "ptr"):
            stream = cupy.cuda.ExternalStream(int(getattr(stream, "cuda_stream", stream)))
        context: AbstractContextManager[Any] = stream
        return context

    def free_bytes(self) -> int:
        self.release_memory()
        return int(cupy.cuda.runtime.memGetInfo()[0])

    def pooled_bytes(self) -> int:
        torch = torch_cuda()
        return int(self._pool.total_bytes() + (torch.memory_reserved() if torch else 0))

    def release_memory(self) -> None:
        self._pool.free_all_blocks()
        if torch := torch_cuda():
            torch.empty_cache()

    def evict_cache(self) -> None:
        self._evict(
            (2 * self.gpu.sm_count,), (EVICT_THREADS,), (self._zeros, np.uint32(self._zeros.size // 16))
        )

    def mark_end(self) -> None:
        self._end((1,), (1,), ())

    @contextmanager
    def gate(self, patience: float, passed: Any = None) -> Iterator[None]:
        """Hold back what is launched inside the block, on any stream, for at most `patience` seconds.

        The event `passed` is recorded as the gate opens, before any of that work starts.
        """
        passed = passed or self._gate_passed
        self._ticket += 1
        self._gate(
            (1,), (1,), (np.uint64(self._pinned.ptr), np.uint64(self._ticket), np.uint64(patience * 1e9))
        )
        try:
            passed.record()
            if self.all_streams:
                self.all_streams.wait(passed)
            yield
        finally:
            self._gate_state[OPENED] = self._ticket

    def record_after_all_streams(self, event: Any) -> None:
        if self.all_streams:
            self.all_streams.record(self._streams_ended)
            cupy.cuda.get_current_stream().wait_event(self._streams_ended)
        event.record()

    @property
    def gate_expired_after(self) -> float | None:
        """The seconds that the last gate waited, if it gave up."""
        return float(self._gate_state[WAITED]) / 1e9 if self._gate_state[EXPIRED] == self._ticket else None

    @contextmanager
    def watched_allocations(self, peaks: list[int]) -> Iterator[None]:
        """Poison what the block allocates, since a pooled block may hold another variant's right answer.

        Adds to `peaks` the most that it held at once, in CuPy's pool and PyTorch's.
        """
        allocate, torch = cupy.cuda.get_allocator(), torch_cuda()
        before = most = self._pool.used_bytes()
        if torch:
            torch.reset_peak_memory_stats()
            torch_before = torch.memory_allocated()

        def allocate_poisoned(size: int) -> Any:
            nonlocal most
            pointer = allocate(size)
            most = max(most, self._pool.used_bytes())
            if size:
                pointer.memset_async(POISON, size)
                # The block may be written next from another stream.
                cupy.cuda.get_current_stream().synchronize()
            return pointer

        with cupy.cuda.using_allocator(allocate_poisoned):
            yield
        peaks.append(most - before + (torch.max_memory_allocated() - torch_before if torch else 0))


@cache
def card_of_device(device: int) -> Card:
    with cupy.cuda.Device(device):
        return Card()
