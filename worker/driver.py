"""The few calls that go straight to the CUDA driver, because CuPy lacks them or may not be installed."""

import ctypes
from functools import cache
from typing import Any

from warpboard.bench import Gpu

# Values of CUdevice_attribute.
SM_COUNT, INTEGRATED, L2_BYTES, MAJOR, MINOR, SHARED_BYTES = 16, 18, 38, 75, 76, 97


@cache
def _library() -> Any:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    return None if library.cuInit(0) else library


def _call(function: str, *arguments: Any) -> None:
    if code := getattr(_library(), function)(*arguments):
        raise RuntimeError(f"{function} failed with CUDA error {code}")


def _answer(kind: Any, function: str, *arguments: Any) -> Any:
    value = kind()
    _call(function, ctypes.byref(value), *arguments)
    return value.value


def _text(function: str, device: int) -> str:
    buffer = ctypes.create_string_buffer(256)
    _call(function, buffer, len(buffer), device)
    return buffer.value.decode()


def describe(index: int) -> tuple[Gpu, str] | None:
    """A GPU and its PCI address, without making a context."""
    if not _library() or index >= _answer(ctypes.c_int, "cuDeviceGetCount"):
        return None
    device = _answer(ctypes.c_int, "cuDeviceGet", index)

    def attribute(which: int) -> int:
        return int(_answer(ctypes.c_int, "cuDeviceGetAttribute", which, device))

    gpu = Gpu(
        name=_text("cuDeviceGetName", device),
        capability=10 * attribute(MAJOR) + attribute(MINOR),
        sm_count=attribute(SM_COUNT),
        l2_bytes=attribute(L2_BYTES),
        shared_bytes_per_block=attribute(SHARED_BYTES),
        memory_bytes=_answer(ctypes.c_size_t, "cuDeviceTotalMem_v2", device),
        integrated=bool(attribute(INTEGRATED)),
    )
    return gpu, _text("cuDeviceGetPCIBusId", device)


def has_context() -> bool:
    """Whether some library has started CUDA in this thread."""
    return bool(_library() and _answer(ctypes.c_void_p, "cuCtxGetCurrent"))


class AllStreams:
    """Events that stand for every stream of the current context, even those that only a library knows."""

    def __init__(self) -> None:
        self._context = ctypes.c_void_p(_answer(ctypes.c_void_p, "cuCtxGetCurrent"))

    @staticmethod
    def available() -> bool:
        """From driver 555 (CUDA 12.5) on."""
        return hasattr(_library(), "cuCtxWaitEvent")

    def wait(self, event: Any) -> None:
        _call("cuCtxWaitEvent", self._context, ctypes.c_void_p(event.ptr))

    def record(self, event: Any) -> None:
        _call("cuCtxRecordEvent", self._context, ctypes.c_void_p(event.ptr))
