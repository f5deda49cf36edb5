"""Joules per call, from a sustained loop: a card's energy counter ticks only about ten times a second."""

import time
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from .telemetry import Sensors, polling

LOOP_SECONDS = 0.6
# Power sensors average over a longer time than the counter's tick.
SETTLING_SHARE = 0.25
POLL_SECONDS = 0.005
CHUNK_SECONDS = 0.01


def _mean_watts(readings: list[tuple[float, float]], from_counter: bool) -> float | None:
    if not from_counter:
        return fmean(watts for _, watts in readings) if readings else None
    ticks = [after for before, after in pairwise(readings) if after[1] != before[1]]
    return (ticks[-1][1] - ticks[0][1]) / (ticks[-1][0] - ticks[0][0]) if len(ticks) > 1 else None


def joules_per_call(sensors: Sensors, run: Callable[[], object], wait: Callable[[], None]) -> float | None:
    """The whole card's mean power while `run` is repeated, times the seconds per repeat."""
    from_counter = sensors.joules() is not None
    sense = sensors.joules if from_counter else sensors.watts
    readings: list[tuple[float, float]] = []
    start, calls, chunk = time.perf_counter(), 0, 1

    def read() -> None:
        if time.perf_counter() - start > SETTLING_SHARE * LOOP_SECONDS and (value := sense()) is not None:
            readings.append((time.perf_counter(), value))

    with polling(read, POLL_SECONDS):
        while (elapsed := time.perf_counter() - start) < LOOP_SECONDS:
            chunk = max(1, int(CHUNK_SECONDS * calls / elapsed)) if calls else 1
            for _ in range(chunk):
                run()
            wait()
            calls += chunk
    watts = _mean_watts(readings, from_counter)
    return watts and watts * elapsed / calls
