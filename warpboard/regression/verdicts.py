"""Decides which of many changes are real. Changes are differences of logarithms; positive is slower."""

from typing import NamedTuple

import numpy as np

from .noise import Floats, Ints

VERDICTS = ("slower", "faster", "same", "unsure")
SLOWER, FASTER, SAME, UNSURE = range(4)
# Both directions together, so an unchanged run has a 1% chance of any `slower`.
FALSE_DISCOVERY_RATE = 0.02
FLOOR_PERCENT = 8.0
LEAST_FREEDOM = 4
ORDINARY_SIGMAS = 2.0


class Evidence(NamedTuple):
    change: Floats
    error: Floats
    freedom: Floats
    #: Noise that is assumed and not learned; 0 where there is history.
    floor: Floats
    threshold: Floats
    #: The ratio that is reported, which the interval is widened to hold.
    shown: Floats


def _share_of_discoveries(chances: Floats) -> float:
    """The Benjamini-Hochberg cut-off for these p-values."""
    cutoffs = FALSE_DISCOVERY_RATE * np.arange(1, len(chances) + 1) / len(chances)
    passing = np.flatnonzero(np.sort(chances) <= cutoffs)
    return float(cutoffs[passing[-1] if passing.size else 0])


def judge(evidence: Evidence) -> tuple[Ints, Floats, Floats]:
    """Each verdict, and the ends of an interval that leaves out 0 just when the change is significant."""
    from scipy.special import stdtr, stdtrit

    change, error, freedom, floor, threshold, shown = evidence
    sigmas = np.sqrt(np.maximum(change**2 - floor**2, 0)) / error
    chances = np.ones(len(change))
    # The rest are nowhere near significance, and the distribution is slow to evaluate.
    notable = sigmas > ORDINARY_SIGMAS
    chances[notable] = 2 * stdtr(freedom[notable], -sigmas[notable])
    distinct, which = np.unique(freedom, return_inverse=True)
    critical = -stdtrit(distinct, _share_of_discoveries(chances) / 2)[which]
    reach = np.hypot(floor, critical * error)
    low, high = np.minimum(change - reach, shown), np.maximum(change + reach, shown)
    size = np.minimum(np.abs(change), np.abs(shown))
    # Noise so wide that it could hide a change past the floor leaves the case open.
    hidden = np.abs(change) + ORDINARY_SIGMAS * error > np.maximum(threshold, np.log1p(FLOOR_PERCENT / 100))
    ordinary = (floor == 0) & (sigmas <= ORDINARY_SIGMAS)
    counts = size > threshold
    verdicts = np.select(
        [counts & (low > 0), counts & (high < 0), ~hidden & (~counts | ordinary)],
        [SLOWER, FASTER, SAME],
        UNSURE,
    )
    return verdicts, low, high
