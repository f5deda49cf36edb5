"""Judges a variant's output against what its benchmark expects."""

import math
from typing import Any

import numpy as np

from warpboard.arrays import address, to_host
from warpboard.bench import Expectation
from warpboard.document import Check


class WrongOutput(AssertionError):
    def __init__(self, reason: str, error: float | None = None, tolerance: float | None = None) -> None:
        super().__init__(reason)
        self.check = Check(
            error=error if error is not None and math.isfinite(error) else None, tolerance=tolerance
        )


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
    if got.size and (start := address(output)) and start == address(reference):
        raise WrongOutput("the output is the reference itself, so it proves nothing: expect a copy")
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


def judge(output: Any, expectation: Expectation, arguments: tuple[Any, ...]) -> Check:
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
