"""NumPy, CuPy and PyTorch arrays alike, without importing a library that the suite does not use."""

import sys
from typing import Any

import numpy as np


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_cupy(value: Any) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)


def to_host(value: Any) -> Any:
    if is_tensor(value):
        tensor = value.detach().cpu()
        return (
            tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
        ).numpy()
    return value.get() if is_cupy(value) else np.asarray(value)
