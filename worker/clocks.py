"""`--lock-clocks`: holds a card's clocks still for one run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pynvml

from warpboard.errors import InputError

from . import jetson, nvml
from .request import Request


def _domains(request: Request) -> dict[str, int]:
    """The wanted MHz, by NVML's name for the clock."""
    wanted = zip(("Gpu", "Memory"), request.clocks or (), strict=False)
    return {domain: mhz for domain, mhz in wanted if mhz}


def _refuse_unsupported(handle: Any, graphics: int, memory: int | None) -> None:
    """NVML would take the nearest clock in silence, and the results would name another."""
    memories = nvml.query("nvmlDeviceGetSupportedMemoryClocks", handle)
    if not memories:
        return
    offered = nvml.query("nvmlDeviceGetSupportedGraphicsClocks", handle, memory or max(memories))
    for kind, wanted, supported in (("memory", memory, memories), ("graphics", graphics, offered)):
        if wanted and supported and wanted not in supported:
            nearest = min(supported, key=lambda mhz: abs(mhz - wanted))
            raise InputError(f"--lock-clocks: no {kind} clock of {wanted} MHz; the nearest is {nearest}")


def _reset(handle: Any, domain: str) -> None:
    nvml.query(f"nvmlDeviceReset{domain}LockedClocks", handle)


def unlock(request: Request, bus_id: str | None) -> None:
    for domain in _domains(request):
        _reset(nvml.find_handle(bus_id, request.gpu), domain)


@contextmanager
def locked(request: Request, bus_id: str | None) -> Iterator[None]:
    if not request.clocks:
        yield
        return
    if jetson.is_jetson():
        raise InputError("--lock-clocks: a Jetson's clocks are set with `sudo jetson_clocks`")
    handle = nvml.find_handle(bus_id, request.gpu)
    if handle is None:
        raise InputError("--lock-clocks: NVML finds no GPU")
    _refuse_unsupported(handle, *request.clocks)
    with ExitStack() as undo:
        for domain, mhz in _domains(request).items():
            # Registered first, so that a signal cannot come between locking and this.
            undo.callback(_reset, handle, domain)
            try:
                getattr(pynvml, f"nvmlDeviceSet{domain}LockedClocks")(handle, mhz, mhz)
            except pynvml.NVMLError as error:
                raise InputError(
                    f"--lock-clocks: {error}. It needs root, and a card that allows it"
                ) from None
        yield
