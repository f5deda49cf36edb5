"""The state of the GPU while a result was measured, and the doubts that it raises."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from warpboard.summary import median

SECONDS_BETWEEN_READINGS = 0.02
REMEDIES = {
    "power": "lock a clock that the power limit sustains with --lock-clocks, or compare only within a run",
    "thermal": "improve the cooling, or lock a lower clock with --lock-clocks",
    "hardware": "check the card's cooling and power supply",
    "power-brake": "check the power supply, or choose a lower power mode",
    "sync-boost": "take the card out of its sync-boost group",
}


@dataclass(frozen=True)
class Reading:
    sm_clock_mhz: float | None = None
    memory_clock_mhz: float | None = None
    power_w: float | None = None
    temperature_c: float | None = None
    memory_bytes: int | None = None
    throttles: frozenset[str] = frozenset()


class Sensors(Protocol):
    """Each answers None for what the device does not tell."""

    def properties(self) -> dict[str, Any]: ...

    def read(self) -> Reading: ...

    def processes(self) -> int | None:
        """How many compute processes hold the card."""

    def watts(self) -> float | None: ...

    def joules(self) -> float | None:
        """A counter that only rises."""


class Watch:
    """The readings that belong to one result.

    In a container NVML gives the host's process ids, so ours are told from others' by count alone.
    """

    def __init__(self, sensors: Sensors | None, own_processes: int) -> None:
        self._sensors = sensors
        self._readings: list[Reading] = []
        self._next_due = 0.0
        running = sensors.processes() if sensors else None
        self._others = None if running is None else max(0, running - own_processes)

    def read(self) -> None:
        if self._sensors:
            self._readings.append(self._sensors.read())
            self._next_due = time.monotonic() + SECONDS_BETWEEN_READINGS

    def read_if_due(self) -> None:
        if time.monotonic() >= self._next_due:
            self.read()

    def _summary(self, field: str, summarise: Callable[[list[Any]], Any]) -> Any:
        values = [value for reading in self._readings if (value := getattr(reading, field)) is not None]
        return summarise(values) if values else None

    @property
    def _throttles(self) -> list[str]:
        return sorted({name for reading in self._readings for name in reading.throttles})

    def facts(self) -> dict[str, Any] | None:
        found = {
            "sm_clock_mhz": self._summary("sm_clock_mhz", median),
            "min_sm_clock_mhz": self._summary("sm_clock_mhz", min),
            "memory_clock_mhz": self._summary("memory_clock_mhz", median),
            "power_w": self._summary("power_w", median),
            "temperature_c": self._summary("temperature_c", max),
            "peak_memory_bytes": self._summary("memory_bytes", max),
            "throttle_reasons": ", ".join(self._throttles) or None,
            "other_processes": self._others,
        }
        return {name: value for name, value in found.items() if value is not None} or None

    def flags(self) -> dict[str, str]:
        flags = {}
        if self._throttles:
            flags["throttled"] = " ".join(f"Slowed ({name}): {REMEDIES[name]}." for name in self._throttles)
        if self._others:
            flags["shared"] = (
                f"Other processes on the card: {self._others}. Stop them, or choose another card with --gpu."
            )
        return flags


@contextmanager
def polling(action: Callable[[], None], seconds: float) -> Iterator[None]:
    """Repeat `action` in a thread while the block runs."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextmanager
def watch(sensors: Sensors | None) -> Iterator[Watch]:
    """Read the sensors while another program, started inside the block, uses the GPU."""
    watched = Watch(sensors, own_processes=0)
    with polling(watched.read, SECONDS_BETWEEN_READINGS):
        yield watched
    watched.read_if_due()
