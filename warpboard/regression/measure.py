"""The one figure by which a result is compared."""

import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..summary import summarise
from ..units import RATE_UNITS

_PREFERRED = ("time", *(f"{kind}_rate" for kind in RATE_UNITS))
# The standard error of a trimmed mean of normal samples is this many interquartile ranges over √n.
_ERROR_PER_RANGE = 0.79


class Measure(NamedTuple):
    metric: str = "time"
    unit: str = "s"
    value: float | None = None
    #: The trimmed mean, which moves less between runs than the median does.
    steady: float | None = None
    #: The standard error of `steady` from this run's samples alone, as a share of it.
    error: float = 0.0


def sampling_error(spread: ArrayLike, steady: ArrayLike, count: ArrayLike) -> NDArray[np.float64]:
    """From the distance between the quartiles, of one result or many. 0 where a figure is missing."""
    with np.errstate(all="ignore"):
        error = _ERROR_PER_RANGE * np.asarray(spread, float) / np.asarray(steady, float) / np.sqrt(count)
    return np.where(error > 0, np.minimum(error, 1.0), 0.0)


def measure_of(result: Mapping[str, Any]) -> Measure:
    """Of a result in document form: its time, else its rate, else its first metric."""
    metrics = result["metrics"]
    if result["status"] != "ok" or not metrics:
        return Measure()
    name = next((name for name in _PREFERRED if name in metrics), None) or min(metrics)
    metric = metrics[name]
    if name != "time" or not (samples := metric.get("samples")):
        return Measure(name, metric["unit"], metric["value"], metric["value"])
    median, low, high, steady = summarise(samples)
    return Measure(name, "s", median, steady, float(sampling_error(high - low, steady, len(samples))))


@lru_cache(maxsize=256)
def direction(unit: str) -> int:
    """1 where more is slower, -1 where more is faster, and 0 where that is not known."""
    return 1 if unit == "s" else -1 if unit.endswith("/s") or unit in RATE_UNITS.values() else 0


def time_ratio(before: float, after: float, direction: int) -> float:
    """A ratio is one of time, so a rate's is inverted."""
    return min(before / after if direction < 0 else after / before, sys.float_info.max)
