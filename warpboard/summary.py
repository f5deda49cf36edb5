"""The figures kept from a list of samples."""

import math
from collections.abc import Sequence
from typing import NamedTuple

TRIMMED_SHARE = 0.2


class Summary(NamedTuple):
    median: float
    low: float
    high: float
    trimmed_mean: float


def quantile(ordered: Sequence[float], share: float) -> float:
    position = (len(ordered) - 1) * share
    below = int(position)
    weight = position - below
    if weight == 0 or ordered[below] == ordered[below + 1]:
        return ordered[below]
    return ordered[below] * (1 - weight) + ordered[below + 1] * weight


def median(samples: Sequence[float]) -> float:
    return quantile(sorted(samples), 0.5)


def summarise(samples: Sequence[float]) -> Summary:
    """The median, the quartiles, and the mean without the top and bottom fifths or extremes."""
    ordered = sorted(samples)
    cut = max(int(len(ordered) * TRIMMED_SHARE), len(ordered) > 2)
    kept = ordered[cut : len(ordered) - cut]
    return Summary(
        quantile(ordered, 0.5), quantile(ordered, 0.25), quantile(ordered, 0.75), math.fsum(kept) / len(kept)
    )
