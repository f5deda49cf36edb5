"""What a run records about its devices and software. Needs neither CuPy nor a CUDA context."""

import os
import platform
import socket
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from warpboard.bench import Gpu
from warpboard.document import Device

from . import driver, jetson, nvml
from .telemetry import Sensors

LIBRARIES = ("numpy", "scipy", "numba", "cupy", "torch", "triton", "jax")


@dataclass(frozen=True)
class Survey:
    devices: dict[str, Device]
    environment: dict[str, Any]
    sensors: Sensors | None


def find_sensors(bus_id: str | None, index: int = 0) -> Sensors | None:
    if jetson.is_jetson():
        return jetson.JetsonSensors()
    handle = nvml.find_handle(bus_id, index)
    return None if handle is None else nvml.NvmlSensors(handle)


def _cpu_device(machine: str) -> Device:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text(encoding="utf-8").splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Device(
        name=names[0] if names else f"{platform.processor() or platform.machine()} CPU",
        kind="cpu",
        machine=machine,
        properties={"threads": threads, "memory_bytes": psutil.virtual_memory().total},
    )


def _gpu_properties(gpu: Gpu) -> dict[str, Any]:
    return {
        "sm_count": gpu.sm_count,
        "compute_capability": f"{gpu.capability // 10}.{gpu.capability % 10}",
        "memory_bytes": gpu.memory_bytes,
        "l2_bytes": gpu.l2_bytes,
    }


def describe(gpu: Gpu | None, sensors: Sensors | None, machine: str | None) -> Survey:
    environment = {
        "warpboard": version("warpboard"),
        "python": platform.python_version(),
        "os": platform.platform(),
    }
    name = gpu and gpu.name
    if isinstance(sensors, nvml.NvmlSensors):
        name, machine = name or sensors.ask("Name"), machine or sensors.ask("UUID")
        environment["driver"] = nvml.query("nvmlSystemGetDriverVersion")
    machine = machine or socket.gethostname()
    devices = {"cpu": _cpu_device(machine)}
    if name:
        model, _, mig = name.partition(" MIG ")
        found = (
            (_gpu_properties(gpu) if gpu else {}) | {"mig": mig} | (sensors.properties() if sensors else {})
        )
        known = {fact: value for fact, value in found.items() if value}
        devices = {"gpu0": Device(name=model, kind="gpu", machine=machine, properties=known)} | devices
    return Survey(devices, environment, sensors)


def survey(gpu: int = 0, machine: str | None = None) -> Survey:
    """This machine as a program that uses CUDA's device number `gpu` would find it."""
    found, bus_id = driver.describe(gpu) or (None, None)
    return describe(found, find_sensors(bus_id, gpu), machine)


def library_versions() -> dict[str, Any]:
    """Only of those that the suites have loaded."""
    return {name: str(sys.modules[name].__version__) for name in LIBRARIES if name in sys.modules}
