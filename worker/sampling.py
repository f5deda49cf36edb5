"""How many samples to take of a call."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from warpboard.bench import Call
from warpboard.summary import quantile

from .timers import Batch, Timer

WARM_UP_SECONDS = 0.005
TURN_SECONDS = 0.003
LARGEST_BATCH = 16
ENOUGH_SAMPLES = 20
FEWEST_SAMPLES = 3
# A call so slow that it overruns its budget this many times over is not repeated.
LONGEST_OVERRUN = 10


@dataclass(frozen=True)
class Budget:
    """Where sampling stops even though the median is still in doubt."""

    seconds: float
    samples: int


BUDGETS = {"quick": Budget(0.1, 150), "full": Budget(0.5, 1000)}


def median_is_known(samples: Sequence[float], precision: float, resolution: float) -> bool:
    """Whether the 95% interval of the median, from order statistics, is narrow enough."""
    if len(samples) < ENOUGH_SAMPLES:
        return False
    ordered = sorted(samples)
    reach = 0.98 / math.sqrt(len(ordered))
    half_width = (quantile(ordered, 0.5 + reach) - quantile(ordered, 0.5 - reach)) / 2
    return half_width <= max(precision * quantile(ordered, 0.5), resolution)


@dataclass
class Series:
    """The samples of one call under one timer, taken a batch at a time so that rivals can take turns."""

    call: Call
    timer: Timer
    budget: Budget
    #: The arguments of every sample, where their number is fixed.
    fixed: Batch | None = None
    samples: list[float] = field(default_factory=list)
    _batch_size: int = 1

    def __post_init__(self) -> None:
        self._spent = sum(self.samples)

    def warm_up(self) -> None:
        if self.samples:
            return
        arguments = self.fixed[0] if self.fixed else ()
        start, calls, elapsed = time.perf_counter(), 0, 0.0
        while elapsed < WARM_UP_SECONDS:
            taken = self.timer.sample(self.call, [arguments] * self._batch_size)
            calls, elapsed = calls + len(taken), time.perf_counter() - start
            self._batch_size = max(1, min(LARGEST_BATCH, int(TURN_SECONDS * calls / elapsed)))
        # So long a call warms itself up, and is too dear to throw away.
        if calls == 1 and taken[0] > self.budget.seconds:
            self.samples, self._spent = taken, elapsed

    def take_turn(self) -> None:
        taken = len(self.samples)
        batch = (self.fixed or [()] * self.budget.samples)[taken : taken + self._batch_size]
        start = time.perf_counter()
        self.samples += self.timer.sample(self.call, batch)
        self._spent += time.perf_counter() - start

    @property
    def exhausted(self) -> bool:
        """Whether it may take no more samples."""
        if self.fixed:
            return len(self.samples) >= len(self.fixed)
        allowed = self.budget.seconds * (1 if len(self.samples) >= FEWEST_SAMPLES else LONGEST_OVERRUN)
        return self._spent >= allowed or len(self.samples) >= self.budget.samples

    @property
    def stop_reason(self) -> str | None:
        """None while it needs more samples."""
        if self.fixed:
            return "count" if self.exhausted else None
        if median_is_known(self.samples, self.timer.precision, self.timer.resolution):
            return "precision"
        return "budget" if self.exhausted else None
