"""A discrete card's sensors and settings, through NVML."""

from contextlib import suppress
from typing import Any

import pynvml

from .telemetry import Reading

# Bits of nvmlClocksEventReasons. The others mean idleness, or a clock that someone chose.
THROTTLE_BITS = {0x04: "power", 0x08: "hardware", 0x10: "sync-boost", 0x60: "thermal", 0x80: "power-brake"}


def query(function: str, *arguments: Any) -> Any:
    """None where NVML is absent or lacks the query."""
    with suppress(pynvml.NVMLError):
        return getattr(pynvml, function)(*arguments)
    return None


def find_handle(bus_id: str | None, index: int) -> Any:
    """CUDA may number the cards differently, so the index serves only where CUDA sees none."""
    query("nvmlInit")
    if bus_id:
        return query("nvmlDeviceGetHandleByPciBusId", bus_id)
    return query("nvmlDeviceGetHandleByIndex", index)


def _thousandths(value: int | None) -> float | None:
    return value / 1000 if value else None


class NvmlSensors:
    def __init__(self, handle: Any) -> None:
        self.handle = handle

    def ask(self, what: str, *arguments: Any) -> Any:
        return query(f"nvmlDeviceGet{what}", self.handle, *arguments)

    def properties(self) -> dict[str, Any]:
        return {
            "power_limit_w": _thousandths(self.ask("EnforcedPowerLimit")),
            "max_sm_clock_mhz": self.ask("MaxClockInfo", pynvml.NVML_CLOCK_SM),
            "max_memory_clock_mhz": self.ask("MaxClockInfo", pynvml.NVML_CLOCK_MEM),
            "memory_bus_bits": self.ask("MemoryBusWidth"),
        }

    def read(self) -> Reading:
        reasons, memory = self.ask("CurrentClocksThrottleReasons") or 0, self.ask("MemoryInfo")
        return Reading(
            sm_clock_mhz=self.ask("ClockInfo", pynvml.NVML_CLOCK_SM) or None,
            memory_clock_mhz=self.ask("ClockInfo", pynvml.NVML_CLOCK_MEM) or None,
            power_w=self.watts(),
            temperature_c=self.ask("Temperature", pynvml.NVML_TEMPERATURE_GPU) or None,
            memory_bytes=memory and memory.used,
            throttles=frozenset(name for bits, name in THROTTLE_BITS.items() if reasons & bits),
        )

    def processes(self) -> int | None:
        running = self.ask("ComputeRunningProcesses")
        return None if running is None else len(running)

    def watts(self) -> float | None:
        return _thousandths(self.ask("PowerUsage"))

    def joules(self) -> float | None:
        return _thousandths(self.ask("TotalEnergyConsumption"))
