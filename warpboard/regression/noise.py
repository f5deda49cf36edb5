"""Learns the recent level and the run-to-run noise of many series at once.

Series are the rows of a matrix of logarithms, oldest first, so that noise is a share of the level.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

WINDOW = 30
# A series that repeats itself exactly has a coarse timer, not a perfect one.
LEAST_NOISE = 2e-4
OUTLIER_SIGMAS = 3.5
STEP_SIGMAS = 4.5
RUNS_TO_SETTLE = 3


class History(NamedTuple):
    """Row i holds `counts[i]` figures in its last columns."""

    logs: Floats
    counts: Ints
    #: How many of a row's newest figures come from an acknowledged change on; else its count.
    since_reset: Ints

    def by_length(self, least: int = 1) -> Iterator[tuple[Ints, Floats]]:
        """The rows of each length, and their figures without padding."""
        for count in np.unique(self.counts[self.counts >= least]):
            rows = np.flatnonzero(self.counts == count)
            yield rows, self.logs[rows, -count:]


class Levels(NamedTuple):
    level: Floats
    noise: Floats
    #: The runs that `level` averages, and the degrees of freedom of `noise`.
    runs: Floats
    freedom: Floats


def neighbour_noise(logs: Floats) -> Floats:
    """The standard deviation, from differences of neighbours, which a step or an outlier hardly touches."""
    gaps = np.sort(np.abs(logs[:, 1:] - logs[:, :-1]), axis=1)
    # 1.15 standard deviations hold three quarters of a normal distribution.
    rough = gaps[:, (gaps.shape[1] - 1) * 3 // 4, None] / 1.15
    usual = gaps <= OUTLIER_SIGMAS * rough
    gaps *= usual
    noise: Floats = np.maximum(np.sqrt(np.einsum("ij,ij->i", gaps, gaps) / usual.sum(1) / 2), LEAST_NOISE)
    return noise


def _median_of_three(a: Floats, b: Floats, c: Floats) -> Floats:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def without_spikes(logs: Floats, noise: Floats, shortest: int) -> Floats:
    """Replace excursions of fewer than `shortest` runs with their neighbours' median."""
    width, length = 2 * shortest - 1, logs.shape[1]
    if length < width:
        return logs
    near = [logs[:, offset : length - width + 1 + offset] for offset in range(width)]
    if width == 5:  # The same median, from comparisons that are ten times quicker than sorting.
        a, b, c, d, e = near
        near = [
            np.maximum(np.minimum(a, b), np.minimum(c, d)),
            np.minimum(np.maximum(a, b), np.maximum(c, d)),
            e,
        ]
    usual = _median_of_three(*near) if len(near) == 3 else np.median(near, axis=0)
    usual = np.concatenate(
        [usual[:, :1]] * (shortest - 1) + [usual] + [usual[:, -1:]] * (shortest - 1), axis=1
    )
    return np.where(np.abs(logs - usual) > OUTLIER_SIGMAS * noise[:, None], usual, logs)


def split_gains(logs: Floats) -> Floats:
    """Column j: how much a step after column j would take off the squared error."""
    length = logs.shape[1]
    before = np.arange(1, length)
    sums = (logs - logs.sum(1, keepdims=True) / length)[:, :-1].cumsum(1)
    gains: Floats = sums * sums * (length / (before * (length - before)))
    return gains


def _runs_at_last_level(logs: Floats, noise: Floats, runs: Ints) -> Ints:
    """Cut each row at its clearest step, again and again, keeping the newer part."""
    runs, unsettled = runs.copy(), np.ones(len(runs), bool)
    for length in range(logs.shape[1], RUNS_TO_SETTLE, -1):
        if (rows := np.flatnonzero(unsettled & (runs == length))).size:
            gains = split_gains(logs[rows, -length:])[:, : length - RUNS_TO_SETTLE]
            stepped = gains.max(1) > (STEP_SIGMAS * noise[rows]) ** 2
            runs[rows[stepped]] = length - 1 - gains[stepped].argmax(1)
            unsettled[rows[~stepped]] = False
    return runs


def _learn_dense(logs: Floats, since_reset: Ints) -> Levels:
    count, length = logs.shape
    if length < 3:
        rough, runs = np.full(count, np.inf), since_reset
    else:
        rough = neighbour_noise(logs)
        runs = _runs_at_last_level(without_spikes(logs, rough, RUNS_TO_SETTLE), rough, since_reset)
    level, squares = np.empty(count), np.empty(count)
    for size in np.unique(runs):
        rows = np.flatnonzero(runs == size)
        recent = np.sort(logs[rows, -size:], axis=1)
        middle = (recent[:, (size - 1) // 2, None] + recent[:, size // 2, None]) / 2
        # Outliers are pulled in, not dropped: a case that has them is noisier for it.
        reach = OUTLIER_SIGMAS * rough[rows, None]
        recent = np.minimum(np.maximum(recent - middle, -reach), reach)
        shift = recent.mean(1)
        level[rows] = middle[:, 0] + shift
        squares[rows] = np.einsum("ij,ij->i", recent, recent) - size * shift**2
    # Earlier levels still tell of the noise, through differences, each worth two thirds of a run.
    earlier = np.maximum(length - runs - 1, 0) * 2 / 3
    freedom = runs - 1 + earlier
    variance = (squares + earlier * np.where(earlier, rough, 0) ** 2) / np.maximum(freedom, 1)
    return Levels(level, np.sqrt(np.maximum(variance, LEAST_NOISE**2)), runs.astype(float), freedom)


def learn(history: History) -> Levels:
    """Rows without history get NaN for a level and 0 for the rest."""
    learned = np.zeros((4, len(history.counts)))
    learned[0] = np.nan
    for rows, logs in history.by_length():
        learned[:, rows] = _learn_dense(logs, history.since_reset[rows])
    return Levels(*learned)
