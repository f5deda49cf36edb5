"""The GPU in use: its facts, its memory, and the kernels that surround a timed call."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from warpboard.bench import Gpu

from .checks import POISON

EVICTED_CACHE_MULTIPLE = 2
EVICT_THREADS = 1024


class Card:
    def __init__(self, index: int) -> None:
        cupy.cuda.Device(index).use()
        self.properties = facts = cupy.cuda.runtime.getDeviceProperties(index)
        self.gpu = Gpu(
            name=facts["name"].decode(),
            capability=facts["major"] * 10 + facts["minor"],
            sm_count=facts["multiProcessorCount"],
            l2_bytes=facts["l2CacheSize"],
            shared_bytes_per_block=facts["sharedMemPerBlockOptin"],
            memory_bytes=facts["totalGlobalMem"],
            integrated=bool(facts["integrated"]),
        )
        self.pci_bus_id: str = cupy.cuda.Device(index).pci_bus_id
        module = cupy.RawModule(code=Path(__file__).with_name("harness.cu").read_text(encoding="utf-8"))
        self._gate, self._end, self._evict = (
            module.get_function(f"warpboard_{name}") for name in ("gate", "end", "evict")
        )
        self._zeros = cupy.zeros(EVICTED_CACHE_MULTIPLE * self.gpu.l2_bytes, cupy.uint8)
        self._pinned = cupy.cuda.alloc_pinned_memory(8)
        self._opened_and_expired = np.frombuffer(self._pinned, np.uint32, 2)
        self._opened_and_expired[:] = 0
        self._ticket = 0
        # Loading a kernel waits for the device, so none may be loaded behind a closed gate.
        self.evict_cache()
        self.mark_end()
        with self.gate(1.0):
            pass
        self.synchronize()

    def synchronize(self) -> None:
        cupy.cuda.runtime.deviceSynchronize()

    def free_bytes(self) -> int:
        return int(cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes())

    def release_memory(self) -> None:
        cupy.get_default_memory_pool().free_all_blocks()

    def evict_cache(self) -> None:
        self._evict(
            (2 * self.gpu.sm_count,), (EVICT_THREADS,), (self._zeros, np.uint32(self._zeros.size // 16))
        )

    def mark_end(self) -> None:
        self._end((1,), (1,), ())

    @contextmanager
    def gate(self, patience: float) -> Iterator[None]:
        """Hold back what is launched inside the block, for at most `patience` seconds."""
        self._ticket += 1
        self._gate(
            (1,), (1,), (np.uint64(self._pinned.ptr), np.uint32(self._ticket), np.uint64(patience * 1e9))
        )
        try:
            yield
        finally:
            self._opened_and_expired[0] = self._ticket

    @property
    def last_gate_expired(self) -> bool:
        return bool(self._opened_and_expired[1] == self._ticket)

    @contextmanager
    def poisoned_allocations(self) -> Iterator[None]:
        """A block from CuPy's pool may still hold another variant's right answer."""
        allocate = cupy.cuda.get_allocator()

        def allocate_poisoned(size: int) -> Any:
            pointer = allocate(size)
            if size:
                pointer.memset_async(POISON, size)
            return pointer

        with cupy.cuda.using_allocator(allocate_poisoned):
            yield
