"""Turns results and their history into evidence, and that into verdicts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .measure import direction
from .noise import LEAST_NOISE, Bools, Floats, History, Ints, learn
from .sides import Side
from .thresholds import DEFAULT_PERCENT, Thresholds, chosen_percent
from .verdicts import FASTER, FLOOR_PERCENT, LEAST_FREEDOM, SAME, SLOWER, UNSURE, Evidence, judge

# What two cards of one model are assumed to differ by, as a standard deviation.
BETWEEN_MACHINES = 0.015
# Keeps the exponential finite whatever the figures are.
_LARGEST_LOG = 700.0
# So many that Student's distribution is the normal one.
_AMPLE_FREEDOM = 1e6
_PLACE_OF_VERDICT = np.argsort([SLOWER, UNSURE, FASTER, SAME])
Repeats = Mapping[int, Sequence[float]]


class Past(NamedTuple):
    """A row for each new result."""

    history: History
    #: True where the history is that of other machines with the same device.
    borrowed: Bools


class Judged(NamedTuple):
    """Columns, worst first."""

    rows: Ints
    verdicts: Ints
    base: Floats
    new: Floats
    ratio: Floats
    low: Floats
    high: Floats
    #: Whether the unit tells slower from faster.
    directed: Bools
    #: NaN where it was not learned.
    noise: Floats
    runs: Ints
    borrowed: Bools
    #: The processes that measured the new figure.
    times: Ints
    #: Whether the change is under the threshold.
    small: Bools
    #: The threshold of a small change, else the floor, in percent.
    limit: Floats
    #: Whether the base's newest run is about as slow.
    inherited: Bools

    def take(self, which: slice | Ints) -> "Judged":
        return Judged._make(column[which] for column in self)


def _median_variance(count: Floats) -> Floats:
    """Of `count` normal values, as a share of one's."""
    return np.where(count <= 2, 1 / count, np.pi / (2 * count + 1))


def _chosen_percents(side: Side, thresholds: Thresholds) -> Floats:
    """NaN where no threshold was set."""
    if not thresholds:
        return np.full(len(side.cases), np.nan)
    names = [side.names[case][:2] for case in side.cases]
    chosen = {name: chosen_percent(thresholds, *name) for name in set(names)}
    return np.array([chosen[name] for name in names], float)


def _directions(side: Side) -> Ints:
    known = {kind: direction(kind[1]) for kind in set(side.kinds)}
    return np.array([known[kind] for kind in side.kinds])


def judge_cases(
    new: Side,
    rows: Ints,
    against: tuple[Side, Ints] | None,
    past: Past,
    thresholds: Thresholds,
    repeats: Repeats,
) -> Judged:
    """Judge these rows `against` those of a base, or else their levels."""
    if not rows.size:
        return Judged._make(rows for _ in Judged._fields)
    level, noise, runs, freedom = (column[rows] for column in learn(past.history))
    borrowed, counts = past.borrowed[rows], past.history.counts[rows]
    value, steady, own_error = new.figures[:, rows]
    times = np.ones(len(rows), int)
    for index, row in enumerate(rows.tolist() if repeats else ()):
        if again := repeats.get(new.positions[row]):
            value[index] = steady[index] = np.median([steady[index], *again])
            times[index] += len(again)
    if against:
        side, olds = against
        base, base_steady, base_error = side.figures[:, olds]
        places = [
            (side.places[old], new.places[row]) for old, row in zip(olds.tolist(), rows.tolist(), strict=True)
        ]
        freedom = freedom * [old.model == ours.model for old, ours in places]
        borrowed = borrowed | [old.machine != ours.machine for old, ours in places]
        base_variance = np.maximum(noise, base_error) ** 2
    else:
        value, base, base_steady = steady, np.exp(level), np.exp(level)
        base_variance = np.where(freedom >= LEAST_FREEDOM, noise, np.maximum(noise, own_error)) ** 2 / runs
    learned = freedom >= LEAST_FREEDOM
    # A run whose own samples scatter more than the history does was disturbed.
    variance = np.maximum(np.maximum(noise, own_error), LEAST_NOISE) ** 2 * _median_variance(times * 1.0)
    variance += base_variance + (borrowed & learned) * BETWEEN_MACHINES**2

    chosen = _chosen_percents(new, thresholds)[rows]
    threshold, floor = (
        np.where(np.isnan(chosen), usual, chosen) for usual in (DEFAULT_PERCENT, FLOOR_PERCENT)
    )
    directions = _directions(new)[rows]
    directed, sign = directions != 0, np.where(directions, directions, 1)
    evidence = Evidence(
        change=sign * (np.log(steady) - np.log(base_steady)),
        error=np.sqrt(variance),
        freedom=np.where(learned, freedom, _AMPLE_FREEDOM),
        floor=np.where(learned, 0, np.log1p(floor / 100)),
        threshold=np.log1p(threshold / 100),
        shown=sign * (np.log(value) - np.log(base)),
    )
    verdicts, *interval = judge(evidence)
    verdicts[~directed & (verdicts != SAME)] = UNSURE
    small = (verdicts == SAME) & (np.abs(evidence.shown) <= evidence.threshold)
    ratio, low, high = np.exp(np.clip([evidence.shown, *interval], -_LARGEST_LOG, _LARGEST_LOG))
    # A step takes a few runs to become the level, and until then it is not the new run's doing.
    inherited = sign * (past.history.logs[rows, -1] - level) > 0.75 * evidence.change
    return Judged(
        rows,
        verdicts,
        base,
        value,
        ratio,
        low,
        high,
        directed,
        noise=np.where(learned, noise, np.nan),
        runs=counts,
        borrowed=borrowed,
        times=times,
        small=small,
        limit=np.where(small, threshold, floor),
        inherited=inherited & (verdicts == SLOWER) & (not against),
    ).take(np.lexsort((np.where(verdicts == FASTER, ratio, -ratio), _PLACE_OF_VERDICT[verdicts])))
