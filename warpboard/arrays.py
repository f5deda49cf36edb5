"""NumPy, CuPy and PyTorch arrays alike, without importing a library that the suite does not use."""

import sys
from typing import Any

import numpy as np


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_cupy(value: Any) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)


def address(value: Any) -> int | None:
    """Where an array's values start. None for anything else."""
    if is_tensor(value):
        return int(value.data_ptr())
    if is_cupy(value):
        return int(value.data.ptr)
    return value.ctypes.data if isinstance(value, np.ndarray) else None


def to_host(value: Any) -> Any:
    if is_tensor(value):
        tensor = value.detach().cpu()
        narrow = tensor.is_floating_point() and tensor.element_size() < 4
        return (tensor.float() if narrow else tensor).numpy()
    return value.get() if is_cupy(value) else np.asarray(value)
