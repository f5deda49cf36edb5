"""How many samples to take, and in which order."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from warpboard.bench import Call
from warpboard.summary import quantile

from .timers import Batch, Timer

WARM_UP_SECONDS = 0.005
BATCH_SECONDS = 0.003
LARGEST_BATCH = 16
ENOUGH_SAMPLES = 20
FEWEST_SAMPLES = 3
MOST_SAMPLES = 1000
MEDIAN_PRECISION = 0.005
SECONDS_PER_SERIES = {"quick": 0.1, "full": 0.5}


def median_is_known(samples: Sequence[float], resolution: float) -> bool:
    """Whether the 95% interval of the median, from order statistics, is narrow enough."""
    if len(samples) < ENOUGH_SAMPLES:
        return False
    ordered = sorted(samples)
    reach = 0.98 / math.sqrt(len(ordered))
    half_width = (quantile(ordered, 0.5 + reach) - quantile(ordered, 0.5 - reach)) / 2
    return half_width <= max(MEDIAN_PRECISION * quantile(ordered, 0.5), resolution)


@dataclass
class Series:
    """The samples of one call under one timer, taken a batch at a time so that rivals can take turns."""

    call: Call
    timer: Timer
    budget: float
    #: The arguments of every sample, where their number is fixed.
    fixed: Batch | None = None
    samples: list[float] = field(default_factory=list)
    _spent: float = 0.0
    _batch_size: int = 1

    def warm_up(self, seconds_per_call: float) -> None:
        """A call that outlasts the whole budget is warm from being checked."""
        if seconds_per_call > self.budget:
            return
        arguments = self.fixed[0] if self.fixed else ()
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < WARM_UP_SECONDS or not calls:
            self.timer.sample(self.call, [arguments] * self._batch_size)
            calls += self._batch_size
            pace = (time.perf_counter() - start) / calls
            self._batch_size = max(1, min(LARGEST_BATCH, int(BATCH_SECONDS / pace)))

    def take_turn(self) -> None:
        taken = len(self.samples)
        batch = self.fixed[taken : taken + self._batch_size] if self.fixed else [()] * self._batch_size
        start = time.perf_counter()
        self.samples += self.timer.sample(self.call, batch)
        self._spent += time.perf_counter() - start

    @property
    def stop_reason(self) -> str | None:
        if self.fixed:
            return "count" if len(self.samples) >= len(self.fixed) else None
        if median_is_known(self.samples, self.timer.resolution):
            return "precision"
        out_of_time = self._spent >= self.budget and len(self.samples) >= FEWEST_SAMPLES
        return "budget" if out_of_time or len(self.samples) >= MOST_SAMPLES else None
