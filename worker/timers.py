"""Three clocks for a call: the host's, CUDA events, and CUPTI's activity records."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from warpboard.bench import Call
from warpboard.errors import InputError

if TYPE_CHECKING:
    from .card import Card

#: The arguments of each call of a batch.
Batch = Sequence[tuple[Any, ...]]

GATE_PATIENCE = 1.0
CUPTI_BUFFER_BYTES = 2**20


class Timer(Protocol):
    name: str
    #: Differences below this many seconds mean nothing.
    resolution: float

    def sample(self, call: Call, batch: Batch) -> list[float]: ...


def _set_up(call: Call, card: "Card | None", cold: bool) -> None:
    if call.reset:
        call.reset()
    if card and cold:
        card.evict_cache()


class WallTimer:
    """From the call to the end of its device work, if there is a card."""

    name = "wall"
    resolution = 1e-7

    def __init__(self, card: "Card | None" = None, cold: bool = False) -> None:
        self._card, self._cold = card, cold
        self._wait: Callable[[], None] = card.synchronize if card else lambda: None

    def sample(self, call: Call, batch: Batch) -> list[float]:
        seconds = []
        for arguments in batch:
            _set_up(call, self._card, self._cold)
            self._wait()
            start = time.perf_counter()
            output = call.run(*arguments)
            self._wait()
            seconds.append(time.perf_counter() - start)
            del output  # Freed outside the clock.
        return seconds


class EventTimer:
    """Events around a gated call. They add about 2 µs."""

    name = "events"
    resolution = 3.2e-8

    def __init__(self, card: "Card", cold: bool) -> None:
        self._card, self._cold = card, cold

    def sample(self, call: Call, batch: Batch) -> list[float]:
        from cupy import cuda

        pairs = [(cuda.Event(), cuda.Event()) for _ in batch]
        for arguments, (start, end) in zip(batch, pairs, strict=True):
            _set_up(call, self._card, self._cold)
            with self._card.gate(GATE_PATIENCE):
                start.record()
                call.run(*arguments)
                end.record()
        self._card.synchronize()
        return [cuda.get_elapsed_time(start, end) / 1e3 for start, end in pairs]


class CuptiTimer:
    """The first start to the last end of a gated call's kernels, copies and fills."""

    name = "cupti"
    resolution = 3.2e-8

    def __init__(self, card: "Card", cold: bool) -> None:
        from cupti import cupti

        self._card, self._cold, self._cupti = card, cold, cupti
        self._records: list[tuple[int, int, str]] = []
        kinds = cupti.ActivityKind
        self._kinds = (kinds.CONCURRENT_KERNEL, kinds.MEMCPY, kinds.MEMSET)
        cupti.activity_register_callbacks(lambda: (CUPTI_BUFFER_BYTES, 0), self._collect)
        self.sample(Call(card.evict_cache), [()])

    def _collect(self, activities: Sequence[Any]) -> None:
        self._records += [(record.start, record.end, getattr(record, "name", "")) for record in activities]

    def sample(self, call: Call, batch: Batch) -> list[float]:
        self._records = []
        for kind in self._kinds:
            self._cupti.activity_enable(kind)
        try:
            for arguments in batch:
                _set_up(call, self._card, self._cold)
                with self._card.gate(GATE_PATIENCE):
                    call.run(*arguments)
                    self._card.mark_end()
            self._card.synchronize()
        finally:
            self._cupti.activity_flush_all(1)
            for kind in self._kinds:
                self._cupti.activity_disable(kind)
        seconds = spans_between_marks(self._records)
        if len(seconds) != len(batch):
            raise RuntimeError(f"CUPTI saw device work in {len(seconds)} of {len(batch)} calls")
        return seconds


def spans_between_marks(records: Sequence[tuple[int, int, str]]) -> list[float]:
    """Seconds from the first start to the last end between each gate and its end mark."""
    seconds = []
    inside: list[tuple[int, int]] = []
    for start, end, name in sorted(records):
        if name == "warpboard_gate":
            inside = []
        elif name != "warpboard_end":
            inside.append((start, end))
        elif inside:
            seconds.append((max(end for _, end in inside) - inside[0][0]) / 1e9)
    return seconds


def device_timer(card: "Card", name: str, cold: bool) -> Timer:
    if name == "wall":
        return WallTimer(card, cold)
    if name != "events":
        try:
            return CuptiTimer(card, cold)
        except Exception as error:  # Missing, or taken by a profiler.
            if name == "cupti":
                raise InputError(f"CUPTI is not available ({error}); use --timer events") from None
    return EventTimer(card, cold)
