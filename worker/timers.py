"""Three clocks for a call: the host's, CUDA events, and CUPTI's activity records."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from warpboard.bench import Call
from warpboard.errors import InputError
from warpboard.summary import median

if TYPE_CHECKING:
    from .card import Card

#: The arguments of each call of a batch.
Batch = Sequence[tuple[Any, ...]]

GATE_PATIENCE = 1.0
# The second is for a host that stalled, which also outlasts a gate.
PROBE_PATIENCES = (0.002, 0.02)
LONGEST_LAUNCH = 0.25
SHORTEST_KERNEL = 4e-7
WALL_CLOCK_SLACK = 3e-5
CUPTI_BUFFER_BYTES = 2**20
CUPTI_SELF_TESTS, CUPTI_SELF_TEST_SECONDS = 3, 2e-4


class NeedsWallClock(Exception):
    """A device timer cannot time this call, for the reason given."""


SYNCHRONISES, NO_DEVICE_WORK, OTHER_STREAM = "synchronises", "no-device-work", "other-stream"


class Timer(Protocol):
    name: str
    #: The share of a median, and the seconds, below which a difference means nothing.
    precision: float
    resolution: float

    def sample(self, call: Call, batch: Batch) -> list[float]: ...


class WallTimer:
    """From the call to the end of its device work, if there is a card."""

    name = "wall"
    precision, resolution = 0.01, 1e-7

    def __init__(self, card: "Card | None" = None, cold: bool = False) -> None:
        self._evict: Callable[[], None] = card.evict_cache if card and cold else lambda: None
        self._wait: Callable[[], None] = card.synchronize if card else lambda: None

    def sample(self, call: Call, batch: Batch) -> list[float]:
        seconds = []
        for arguments in batch:
            if call.reset:
                call.reset()
                self._wait()
            self._evict()
            self._wait()
            start = time.perf_counter()
            output = call.run(*arguments)
            self._wait()
            seconds.append(time.perf_counter() - start)
            del output  # Freed outside the clock.
        return seconds


class GatedTimer:
    """Queues a whole call behind a gate kernel, so that the device never waits for Python."""

    name: str
    precision, resolution = 0.005, 3.2e-8

    def __init__(self, card: "Card", cold: bool) -> None:
        self._card, self._cold = card, cold

    def sample(self, call: Call, batch: Batch, patience: float = GATE_PATIENCE) -> list[float]:
        raise NotImplementedError

    def probe(self, call: Call, arguments: tuple[Any, ...], launch_seconds: float) -> float:
        """Try a call that takes `launch_seconds` to return. Raises NeedsWallClock if it cannot be gated."""
        brief, longer = (min(2 * launch_seconds, LONGEST_LAUNCH) + patience for patience in PROBE_PATIENCES)
        try:
            return self.sample(call, [arguments], brief)[0]
        except NeedsWallClock:
            if launch_seconds > PROBE_PATIENCES[-1]:
                raise
            return self.sample(call, [arguments], longer)[0]

    @contextmanager
    def _gated(self, call: Call, patience: float, passed: Any = None) -> Iterator[None]:
        card = self._card
        if call.reset:
            call.reset()
            card.synchronize()
        if self._cold:
            card.evict_cache()
        with card.gate(patience, passed):
            yield
        card.synchronize()
        if card.gate_expired_after:
            raise NeedsWallClock(SYNCHRONISES)


class EventTimer(GatedTimer):
    """Events around a gated call. They add about 2 µs."""

    name = "events"

    def __init__(self, card: "Card", cold: bool) -> None:
        from cupy import cuda

        super().__init__(card, cold)
        self._start, self._end, self._elapsed_ms = cuda.Event(), cuda.Event(), cuda.get_elapsed_time

    @cached_property
    def _empty(self) -> float:
        """Measured once a call has passed a gate: under a profiler or CUDA_LAUNCH_BLOCKING, none does."""
        return median(self.sample(Call(lambda: None), [()] * 7))

    def sample(self, call: Call, batch: Batch, patience: float = GATE_PATIENCE) -> list[float]:
        seconds = []
        for arguments in batch:
            with self._gated(call, patience, self._start):
                call.run(*arguments)
                self._card.record_after_all_streams(self._end)
            seconds.append(self._elapsed_ms(self._start, self._end) / 1e3)
        return seconds

    def probe(self, call: Call, arguments: tuple[Any, ...], launch_seconds: float) -> float:
        """With an older driver, events see one stream. If the wall clock sees more, there is another."""
        seen = super().probe(call, arguments, launch_seconds) - self._empty
        if seen < WALL_CLOCK_SLACK:  # So short that one sample's noise could decide.
            seen = median(self.sample(call, [arguments] * 5)) - self._empty
        if self._card.all_streams:
            if seen < SHORTEST_KERNEL:
                raise NeedsWallClock(NO_DEVICE_WORK)
        else:
            wall = min(WallTimer(self._card, self._cold).sample(call, [arguments] * 3))
            if seen < SHORTEST_KERNEL or wall > 1.1 * (seen + launch_seconds) + WALL_CLOCK_SLACK:
                raise NeedsWallClock(OTHER_STREAM)
        return seen


class CuptiTimer(GatedTimer):
    """The first start to the last end of a gated call's kernels, copies and fills."""

    name = "cupti"

    def __init__(self, card: "Card", cold: bool) -> None:
        from cupti import cupti

        super().__init__(card, cold)
        self._cupti = cupti
        kinds = cupti.ActivityKind
        self._kinds = (kinds.CONCURRENT_KERNEL, kinds.MEMCPY, kinds.MEMSET)
        if "torch" in sys.modules and sys.modules["torch"].autograd._profiler_enabled():
            raise RuntimeError("PyTorch's profiler is using it")
        if not any(self._agrees_with_gate() for _ in range(CUPTI_SELF_TESTS)):
            raise RuntimeError("a profiler is using it, or has changed its clock")

    def _agrees_with_gate(self) -> bool:
        """Another profiler may take the records, or leave them in units of its own."""
        with self._recording() as records, self._card.gate(CUPTI_SELF_TEST_SECONDS):
            self._card.synchronize()
        recorded = sum(end - start for start, end, name in records if name == "warpboard_gate") / 1e9
        return math.isclose(recorded, self._card.gate_expired_after or math.nan, rel_tol=0.1)

    @contextmanager
    def _recording(self) -> Iterator[list[tuple[int, int, str]]]:
        """Only for a batch at a time: tracing slows launches, which the wall clock would count."""
        records: list[tuple[int, int, str]] = []
        self._cupti.activity_register_callbacks(
            lambda: (CUPTI_BUFFER_BYTES, 0),
            lambda found: records.extend((one.start, one.end, getattr(one, "name", "")) for one in found),
        )
        self._card.synchronize()
        for kind in self._kinds:
            self._cupti.activity_enable(kind)
        try:
            yield records
            self._card.synchronize()
        finally:
            self._cupti.activity_flush_all(1)
            for kind in self._kinds:
                self._cupti.activity_disable(kind)

    def sample(self, call: Call, batch: Batch, patience: float = GATE_PATIENCE) -> list[float]:
        with self._recording() as records:
            for arguments in batch:
                with self._gated(call, patience):
                    call.run(*arguments)
                self._card.mark_end()
                if call.reset:
                    self._card.synchronize()
        seconds = spans_between_marks(records)
        if len(seconds) != len(batch):
            raise NeedsWallClock(NO_DEVICE_WORK)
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


def device_timer(card: "Card", name: str, cold: bool) -> GatedTimer | None:
    """None if the wall clock is asked for."""
    if name == "wall":
        return None
    if name != "events":
        try:
            return CuptiTimer(card, cold)
        except Exception as error:  # Missing, or taken by a profiler.
            if name == "cupti":
                raise InputError(f"CUPTI is not available ({error}); use --timer events") from None
    return EventTimer(card, cold)
