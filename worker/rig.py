"""The hardware and timers of one measuring process."""

import importlib.util
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import psutil

from warpboard.bench import Call, Side
from warpboard.document import Conditions
from warpboard.errors import InputError
from warpboard.summary import median

from .request import Request
from .sampling import SECONDS_PER_SERIES, Series
from .timers import Timer, WallTimer, device_timer

if TYPE_CHECKING:
    from .card import Card

LEAST_PROBE_PATIENCE = 0.01


def _open_card(index: int) -> "tuple[Card | None, str | None]":
    """The card, or the reason why there is none."""
    if not importlib.util.find_spec("cupy"):
        return None, "CuPy is not installed"
    try:
        import cupy

        count = cupy.cuda.runtime.getDeviceCount()
    except (ImportError, RuntimeError) as error:
        return None, str(error).strip().splitlines()[0]
    if index >= count:
        raise InputError(f"--gpu {index}: this machine has {count}, numbered from 0")
    from .card import Card

    return Card(index), None


class Rig:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.card, self.why_no_gpu = _open_card(request.gpu)
        self.gpu = self.card.gpu if self.card else None
        cold = request.cache == "cold"
        self.cpu_timer = WallTimer()
        self.wall_timer = WallTimer(self.card, cold)
        self.gpu_timer = device_timer(self.card, request.timer, cold) if self.card else self.wall_timer
        self.budget = SECONDS_PER_SERIES[request.preset]

    def synchronize(self) -> None:
        if self.card:
            self.card.synchronize()

    def poisoned_allocations(self) -> AbstractContextManager[None]:
        return self.card.poisoned_allocations() if self.card else nullcontext()

    def free_bytes(self, side: Side) -> int:
        return self.card.free_bytes() if side == "gpu" and self.card else psutil.virtual_memory().available

    def conditions(self, on: Side, timer: Timer | None = None) -> Conditions:
        if on == "cpu":
            return Conditions(timer=self.cpu_timer.name)
        return Conditions(timer=(timer or self.gpu_timer).name, cache=self.request.cache)

    def choose_timer(
        self, call: Call, on: Side, arguments: tuple[Any, ...], seconds_per_call: float
    ) -> Timer:
        """A call that waits for the device cannot be gated, so it gets the wall clock."""
        if on == "cpu" or not self.card:
            return self.cpu_timer
        if call.end_to_end or isinstance(self.gpu_timer, WallTimer):
            return self.wall_timer
        # Twice, since a stalled host also outlasts the gate.
        for _ in range(2):
            if call.reset:
                call.reset()
            with self.card.gate(LEAST_PROBE_PATIENCE + 2 * seconds_per_call):
                call.run(*arguments)
            self.card.synchronize()
            if not self.card.last_gate_expired:
                return self.gpu_timer
        return self.wall_timer

    def time(self, call: Call, on: Side) -> float:
        seconds = min((self.wall_timer if on == "gpu" else self.cpu_timer).sample(call, [(), ()]))
        series = Series(call, self.choose_timer(call, on, (), seconds), SECONDS_PER_SERIES["quick"])
        series.warm_up(seconds)
        while not series.stop_reason:
            series.take_turn()
        return median(series.samples)
