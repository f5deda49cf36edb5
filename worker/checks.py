"""Checks a variant's output, outside the clock and on poisoned buffers."""

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from warpboard.bench import Call, Expectation
from warpboard.document import Check

POISON = 0xFF  # NaN in every float type, -1 in signed integers


class WrongOutput(Exception):
    def __init__(self, reason: str, error: float | None = None, tolerance: float | None = None) -> None:
        super().__init__(reason)
        self.check = Check(
            error=error if error is not None and math.isfinite(error) else None, tolerance=tolerance
        )


def _is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _is_cupy(value: Any) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)


def _arrays_in(output: Any) -> Iterator[Any]:
    if isinstance(output, tuple | list):
        for part in output:
            yield from _arrays_in(part)
    elif _is_tensor(output):
        yield output.detach()
    elif _is_cupy(output) or (isinstance(output, np.ndarray) and output.flags.writeable):
        yield output


def _poison(array: Any) -> None:
    if _is_tensor(array):
        array.fill_(math.nan if array.is_floating_point() else 127)
    elif array.dtype.kind == "b":
        array[...] = ~array
    elif array.dtype.kind in "iufc":
        array[...] = np.full(array.dtype.itemsize, POISON, np.uint8).view(array.dtype)[0]


def to_host(value: Any) -> Any:
    if _is_tensor(value):
        tensor = value.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    return value.get() if _is_cupy(value) else np.asarray(value)


def compare(output: Any, reference: Any, rtol: float, atol: float) -> float:
    """The largest difference as a share of the largest expected magnitude. Raises if any is too large."""
    if isinstance(reference, tuple):
        if not isinstance(output, tuple | list) or len(output) != len(reference):
            raise WrongOutput(f"expected {len(reference)} outputs")
        return max(compare(ours, theirs, rtol, atol) for ours, theirs in zip(output, reference, strict=True))
    if output is None:
        raise WrongOutput("the variant returned None: return its output")
    got, wanted = to_host(output), to_host(reference)
    if got.shape != wanted.shape and (got.size, wanted.size) != (1, 1):
        raise WrongOutput(f"the output has shape {got.shape}, not {wanted.shape}")
    got, wanted = got.ravel(), wanted.ravel()
    differing = np.flatnonzero(got != wanted)
    if not differing.size:
        return 0.0
    wide = np.result_type(got, wanted, np.float64)
    with np.errstate(all="ignore"):
        expected = wanted[differing].astype(wide)
        distance = np.abs(got[differing].astype(wide) - expected)
        error = float(distance.max() / (np.abs(wanted[np.isfinite(wanted)]).max(initial=0) or 1))
        close = np.isfinite(distance) & (distance <= atol + rtol * np.abs(expected))
    # Large integers can differ and still be equal as floats.
    bad = differing[~close] if rtol or atol else differing
    if bad.size:
        first = bad[0]
        reason = f"{bad.size} of {got.size} values differ; index {first} is {got[first]}, not {wanted[first]}"
        raise WrongOutput(reason, error, rtol)
    return error


def _judge(output: Any, expectation: Expectation, arguments: tuple[Any, ...]) -> Check:
    rtol = expectation.rtol
    if not callable(expectation.reference):
        return Check(error=compare(output, expectation.reference, rtol, expectation.atol), tolerance=rtol)
    try:
        verdict = expectation.reference(output, *arguments)
    except AssertionError as error:
        raise WrongOutput(str(error).strip() or "the check's assertion failed") from None
    if verdict is None:
        return Check()
    verdict = to_host(verdict)
    if verdict.dtype.kind == "b":
        if not verdict.all():
            raise WrongOutput("the check returned False")
        return Check()
    error_found = float(verdict)
    if not abs(error_found) <= rtol:
        raise WrongOutput(f"the error is {error_found:.3g}, above {rtol:.3g}", error_found, rtol)
    return Check(error=error_found, tolerance=rtol)


def checked_call(
    call: Call, expectation: Expectation, earlier: Any, arguments: tuple[Any, ...], sync: Callable[[], None]
) -> Check:
    """Poison the arrays that an earlier call returned, call again, and judge the output.

    A variant that returns its own input would spoil it for the others, so the arrays are restored afterwards.
    """
    arrays = list(_arrays_in(earlier))
    saved = [array.clone() if _is_tensor(array) else array.copy() for array in arrays]
    for array in arrays:
        _poison(array)
    if call.reset:
        call.reset()
    sync()
    try:
        output = call.run(*arguments)
        sync()
        return _judge(output, expectation, arguments)
    finally:
        for array, original in zip(arrays, saved, strict=True):
            array[...] = original
