"""What a run records about its devices and software."""

import os
import platform
import socket
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
import pynvml

from warpboard.document import Device

if TYPE_CHECKING:
    from .card import Card

LIBRARIES = ("numpy", "scipy", "numba", "cupy", "torch", "triton", "jax")


def _nvml(query: str, *arguments: Any) -> Any:
    """None where NVML is absent or, as on a Jetson, lacks the query."""
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        return getattr(pynvml, query)(*arguments)
    return None


def cpu_device(machine: str | None) -> Device:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text(encoding="utf-8").splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Device(
        name=names[0] if names else f"{platform.processor() or platform.machine()} CPU",
        kind="cpu",
        machine=machine or socket.gethostname(),
        properties={"threads": threads, "memory_bytes": psutil.virtual_memory().total},
    )


def gpu_device(card: "Card", machine: str | None) -> Device:
    gpu = card.gpu
    handle = _nvml("nvmlDeviceGetHandleByPciBusId", card.pci_bus_id)
    milliwatts = handle and _nvml("nvmlDeviceGetEnforcedPowerLimit", handle)
    name, _, mig = gpu.name.partition(" MIG ")
    properties: dict[str, Any] = {
        "sm_count": gpu.sm_count,
        "compute_capability": f"{gpu.capability // 10}.{gpu.capability % 10}",
        "memory_bytes": gpu.memory_bytes,
        "l2_bytes": gpu.l2_bytes,
        "mig": mig or None,
        "power_limit_w": milliwatts / 1000 if milliwatts else None,
        "max_sm_clock_mhz": handle and _nvml("nvmlDeviceGetMaxClockInfo", handle, pynvml.NVML_CLOCK_SM),
    }
    return Device(
        name=name,
        kind="gpu",
        machine=machine or (handle and _nvml("nvmlDeviceGetUUID", handle)) or socket.gethostname(),
        properties={fact: value for fact, value in properties.items() if value},
    )


def devices(card: "Card | None", machine: str | None) -> dict[str, Device]:
    if not card:
        return {"cpu": cpu_device(machine)}
    gpu = gpu_device(card, machine)
    return {"gpu0": gpu, "cpu": cpu_device(gpu.machine)}


def _dotted(cuda_version: int) -> str:
    return f"{cuda_version // 1000}.{cuda_version % 1000 // 10}"


def platform_versions(card: "Card | None") -> dict[str, Any]:
    found = {
        "warpboard": version("warpboard"),
        "python": platform.python_version(),
        "os": platform.platform(),
    }
    if card:
        import cupy

        found["driver"] = _nvml("nvmlSystemGetDriverVersion")
        found["cuda"] = _dotted(cupy.cuda.runtime.runtimeGetVersion())
        found["nvrtc"] = ".".join(map(str, cupy.cuda.nvrtc.getVersion()))
    return found


def library_versions() -> dict[str, Any]:
    """Only of those that the suites have loaded."""
    return {name: str(sys.modules[name].__version__) for name in LIBRARIES if name in sys.modules}
