"""Stands in for NVML, with one card. Changes to its settings go to the file that FAKE_NVML_LOG names."""

import os
from pathlib import Path
from types import SimpleNamespace

NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_TEMPERATURE_GPU = 1, 2, 0


class NVMLError(Exception):
    pass


ANSWERS = {
    "nvmlInit": lambda: None,
    "nvmlSystemGetDriverVersion": lambda: "550.54",
    "nvmlDeviceGetHandleByIndex": lambda index: "card",
    "nvmlDeviceGetName": lambda card: "Tesla V100",
    "nvmlDeviceGetUUID": lambda card: "GPU-1234",
    "nvmlDeviceGetEnforcedPowerLimit": lambda card: 300_000,
    "nvmlDeviceGetClockInfo": lambda card, clock: {NVML_CLOCK_SM: 1380, NVML_CLOCK_MEM: 877}[clock],
    "nvmlDeviceGetPowerUsage": lambda card: 250_500,
    "nvmlDeviceGetTemperature": lambda card, sensor: 83,
    "nvmlDeviceGetMemoryInfo": lambda card: SimpleNamespace(used=2**30),
    "nvmlDeviceGetCurrentClocksThrottleReasons": lambda card: 0x01,
    "nvmlDeviceGetComputeRunningProcesses": lambda card: [],
    "nvmlDeviceGetSupportedMemoryClocks": lambda card: [877],
    "nvmlDeviceGetSupportedGraphicsClocks": lambda card, memory: [1530, 1380, 1200],
}


def __getattr__(name):
    if not name.startswith("nvml"):
        raise AttributeError(name)

    def function(*arguments):
        if name in ANSWERS:
            return ANSWERS[name](*arguments)
        if not name.endswith("LockedClocks") or name == os.environ.get("FAKE_NVML_REFUSES"):
            raise NVMLError("Not Supported")
        with Path(os.environ["FAKE_NVML_LOG"]).open("a") as log:
            print(name.removeprefix("nvmlDevice").removesuffix("LockedClocks"), *arguments[1:], file=log)
        return None

    return function
