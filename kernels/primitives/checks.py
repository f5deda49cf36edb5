"""Each benchmark's check: a function of an output that returns its error or raises AssertionError."""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from warpboard.arrays import to_host

from ..common.arrays import scramble
from .inputs import Inputs
from .keys import THRESHOLD

Check = Callable[[Any], float]

#: For floats, as a share of the terms' magnitudes. Everything else is exact.
TOLERANCES = {
    ("sum", "float64"): 1e-12,
    ("sum", "float32"): 1e-5,
    ("transform", "float64"): 2**-51,
    ("transform", "float32"): 2**-22,
}


def _fingerprint(keys: Any) -> int:
    """Equal for the same bit patterns in any order; otherwise equal by a chance of one in 2^64."""
    return int(scramble(keys.view(f"u{keys.itemsize}").astype(np.uint64)).sum())


def check_sort(inputs: Inputs) -> Check:
    wanted = cache(lambda: sum(map(_fingerprint, inputs.in_slices())) % 2**64)

    def check(output: Any) -> float:
        found, previous = 0, -math.inf
        for part in inputs.in_slices(output):
            assert previous <= part[0].item() and (part[:-1] <= part[1:]).all(), "the output is not ascending"
            found, previous = found + _fingerprint(part), part[-1].item()
        assert found % 2**64 == wanted(), "the output does not hold the input's keys"
        return 0

    return check


def _number(output: Any) -> Any:
    """A reduction's output as Python's own. A pair is an int64 sum: modulo 2^64, and of the upper halves."""
    parts = output if isinstance(output, tuple) else to_host(output).ravel()
    if len(parts) == 1:
        return parts[0].item()
    wrapped, upper = map(int, parts)
    return (upper << 32) + (wrapped - (upper << 32)) % 2**64


def _equals(reference: Callable[[], Any]) -> Check:
    wanted = cache(reference)

    def check(output: Any) -> float:
        assert _number(output) == wanted(), f"the output is {_number(output)}, not {wanted()}"
        return 0

    return check


def _integer_sum(keys: Any) -> int:
    wide = keys.astype(np.int64)
    return (int((wide >> 32).sum()) << 32) + int((wide & 0xFFFFFFFF).sum())


def check_sum(inputs: Inputs) -> Check:
    if inputs.dtype.startswith("int"):
        return _equals(lambda: sum(map(_integer_sum, inputs.in_slices())))

    @cache
    def total(term: Callable[[Any], Any]) -> float:
        return math.fsum(float(term(part.astype(np.float64)).sum()) for part in inputs.in_slices())

    return lambda output: float(abs(_number(output) - total(operator.pos)) / (total(abs) or 1))


def check_count_if(inputs: Inputs) -> Check:
    return _equals(lambda: inputs.n - sum(int((part <= THRESHOLD).sum()) for part in inputs.in_slices()))


def check_max(inputs: Inputs) -> Check:
    return _equals(lambda: max(part[part.argmax()].item() for part in inputs.in_slices()))


def check_transform(inputs: Inputs) -> Check:
    def error(keys: Any, found: Any) -> float:
        if keys.dtype.kind == "i":
            assert (found == keys * keys + keys // 3).all(), "the output differs from x*x + x//3"
            return 0
        wide = keys.astype(np.float64)
        square, third = wide * wide, wide / 3
        return float((abs(found - (square + third)) / (square + abs(third) + np.finfo(float).tiny)).max())

    return lambda output: float(np.max(list(map(error, inputs.in_slices(), inputs.in_slices(output)))))
