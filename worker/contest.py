"""Times rival variants in turns, so that heat favours none."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

from warpboard.bench import Variant

from .rig import Rig
from .sampling import Series
from .timers import NeedsWallClock
from .trial import Trial

#: Surrounds all that is done for one variant. If it swallows an error, the variant drops out.
Guard = Callable[[Variant], AbstractContextManager[Any]]

# The device's clock comes first: the slow host copies would let the card cool between its turns.
METRICS = ("time", "wall", "h2d", "d2h", "total")


class _ClockChanged(Exception):
    pass


class Contest:
    def __init__(self, rig: Rig, trials: list[Trial], guard: Guard) -> None:
        self._rig, self._trials, self._guard = rig, trials, guard

    def results(self) -> Iterator[tuple[Variant, Callable[[], dict[str, Any]]]]:
        """Each variant that lasted, with a function that gives the fields of its result."""
        with_wall = self._sample()
        for trial in self._trials[:]:
            if self._rig.request.energy and trial.variant.on == "gpu":
                self._attempt(trial, trial.measure_energy)
            if trial in self._trials:
                yield trial.variant, partial(trial.result_fields, with_wall)

    def _sample(self) -> bool:
        """Whether all had to be timed by the wall clock too."""
        while True:
            with_wall = any(trial.needs_wall for trial in self._trials)
            for trial in self._trials:
                trial.plan_series(with_wall)
            with suppress(_ClockChanged):
                for metric in METRICS:
                    self._take_turns(metric)
                return with_wall

    def _entrants(self, metric: str) -> list[tuple[Trial, Series]]:
        return [(trial, trial.series[metric]) for trial in self._trials if metric in trial.series]

    def _take_turns(self, metric: str) -> None:
        """A variant whose median is known stays in while a rival's is not, so both meet the same heat."""
        for trial, series in self._entrants(metric):
            self._attempt(trial, series.warm_up)
            if metric == "time" and series.samples:
                trial.watch.read()
        order = 1
        while not all(series.stop_reason for _, series in self._entrants(metric)):
            for trial, series in self._entrants(metric)[::order]:
                if not series.exhausted:
                    self._attempt(trial, series.take_turn)
                    if metric == "time":
                        trial.watch.read_if_due()
            order = -order

    def _attempt(self, trial: Trial, action: Callable[[], None]) -> None:
        clock, survived = trial.timer, False
        with self._guard(trial.variant), self._rig.on_stream(trial.call):
            try:
                action()
            except NeedsWallClock as reason:  # A call that synchronises only now and then.
                trial.fall_back(reason)
            self._rig.synchronize()
            survived = True
        if not survived:
            self._trials.remove(trial)
        elif trial.timer is not clock:
            raise _ClockChanged
