"""Numba's decorators as the CPU variants use them: cached on disk, and with no test for division by zero."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def serial(function: _Function) -> _Function:
    return cast(_Function, numba.njit(cache=True, error_model="numpy")(function))


def parallel(function: _Function) -> _Function:
    return cast(_Function, numba.njit(cache=True, error_model="numpy", parallel=True)(function))
