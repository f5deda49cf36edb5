"""The hardware and timers of one measuring process."""

import gc
import importlib.util
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import psutil

from warpboard.bench import Call, Side
from warpboard.document import Conditions
from warpboard.summary import median

from .facts import find_sensors
from .request import Request
from .sampling import BUDGETS, Series
from .timers import NeedsWallClock, Timer, WallTimer, device_timer

if TYPE_CHECKING:
    from .card import Card

# Collecting garbage takes longer than a small step does.
UNTIDY_BYTES = 256 * 2**20


def open_card() -> "tuple[Card | None, str | None]":
    """The current device, or the reason why there is none."""
    if not importlib.util.find_spec("cupy"):
        return None, "CuPy is not installed"
    try:
        import cupy

        device = cupy.cuda.runtime.getDevice()
    except (ImportError, RuntimeError) as error:
        return None, str(error).strip().splitlines()[0]
    from .card import card_of_device

    return card_of_device(device), None


class Rig:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.card, self.why_no_gpu = open_card()
        self.gpu = self.card.gpu if self.card else None
        self.sensors = find_sensors(self.card.pci_bus_id) if self.card else None
        cold = request.cache == "cold"
        self.cpu_timer = WallTimer()
        self.wall_timer = WallTimer(self.card, cold)
        self.device_timer = device_timer(self.card, request.timer, cold) if self.card else None
        self.budget = BUDGETS[request.preset]
        self._held_when_tidy = 0

    def synchronize(self) -> None:
        if self.card:
            self.card.synchronize()

    def on_stream(self, call: Call) -> AbstractContextManager[Any]:
        return self.card.on_stream(call.stream) if self.card and call.stream is not None else nullcontext()

    def watched_allocations(self, peaks: list[int]) -> AbstractContextManager[None]:
        return self.card.watched_allocations(peaks) if self.card else nullcontext()

    def free_bytes(self, side: Side) -> int:
        return self.card.free_bytes() if side == "gpu" and self.card else psutil.virtual_memory().available

    def _held_bytes(self) -> int:
        return psutil.Process().memory_info().rss + (self.card.pooled_bytes() if self.card else 0)

    def tidy(self, always: bool = False) -> None:
        """Give back the memory of finished variants."""
        held = self._held_bytes()
        self._held_when_tidy = min(self._held_when_tidy, held)
        if always or held > self._held_when_tidy + UNTIDY_BYTES:
            gc.collect()
            if self.card:
                self.card.release_memory()
            self._held_when_tidy = self._held_bytes()

    def conditions(self, on: Side, timer: Timer | None = None) -> Conditions:
        if on == "cpu":
            return Conditions(timer=self.cpu_timer.name)
        name = (timer or self.device_timer or self.wall_timer).name
        return Conditions(timer=name, cache=self.request.cache, clocks=self.request.clocks_label)

    def choose_timer(self, call: Call, on: Side, arguments: tuple[Any, ...], launch_seconds: float) -> Timer:
        """Raises NeedsWallClock for a call that should have had the device's timer, but cannot."""
        if on == "cpu":
            return self.cpu_timer
        if call.end_to_end or not self.device_timer:
            return self.wall_timer
        self.device_timer.probe(call, arguments, launch_seconds)
        return self.device_timer

    def time(self, call: Call, on: Side, samples: int | None) -> float:
        def median_by(timer: Timer) -> float:
            if samples:
                return median(timer.sample(call, [()] * samples))
            series = Series(call, timer, BUDGETS["quick"])
            series.warm_up()
            while not series.stop_reason:
                series.take_turn()
            return median(series.samples)

        with self.on_stream(call):
            # The first call may compile, so it is not gated.
            (seconds,) = (self.wall_timer if on == "gpu" else self.cpu_timer).sample(call, [()])
            try:
                return median_by(self.choose_timer(call, on, (), seconds))
            except NeedsWallClock:
                return median_by(self.wall_timer)
