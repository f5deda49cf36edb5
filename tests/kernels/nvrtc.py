"""NVRTC 12 without a GPU or CuPy. It is the last release that compiles for the V100."""

import ctypes
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from tests.support import missing


@cache
def _toolkit():
    try:
        root = Path(distribution("nvidia-cuda-nvrtc-cu12").locate_file("nvidia"))
    except PackageNotFoundError:
        missing("NVRTC 12 is not installed")
    for builtins in (root / "cuda_nvrtc/lib").glob("libnvrtc-builtins.so.12*"):
        ctypes.CDLL(str(builtins), ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(str(root / "cuda_nvrtc/lib/libnvrtc.so.12")), root


def compile_errors(source, target, macros=()):
    """The compiler's log if it fails to make machine code, else None."""
    nvrtc, root = _toolkit()
    options = [f"-arch={target}", "-std=c++17", "--device-as-default-execution-space"]
    options += [f"-I{root / package}/include" for package in ("cuda_runtime", "cuda_nvcc")]
    options += [f"-D{macro}" for macro in macros]
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None) == 0
    encoded = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    failed = nvrtc.nvrtcCompileProgram(program, len(options), encoded)
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return log.value.decode() if failed else None
