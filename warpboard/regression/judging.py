"""Turns results and their history into evidence, and each verdict into a case with its reason."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .measure import direction
from .noise import LEAST_NOISE, Floats, History, Ints, learn
from .sides import Side
from .thresholds import DEFAULT_PERCENT, Thresholds, chosen_percent
from .verdicts import FASTER, FLOOR_PERCENT, LEAST_FREEDOM, SAME, SLOWER, UNSURE, VERDICTS, Evidence, judge

# What two cards of one model are assumed to differ by, as a standard deviation.
BETWEEN_MACHINES = 0.015
# Keeps the exponential finite whatever the figures are.
_LARGEST_LOG = 700.0
# So many that Student's distribution is the normal one.
_AMPLE_FREEDOM = 1e6
_PLACE_OF_VERDICT = np.argsort([SLOWER, UNSURE, FASTER, SAME])
Case = dict[str, Any]
Repeats = Mapping[int, Sequence[float]]


class Past(NamedTuple):
    """A row for each new result."""

    history: History
    #: True where the history is that of other machines with the same device.
    borrowed: NDArray[np.bool_]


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


@lru_cache(maxsize=4096)
def _reason(
    verdict: int, limit: float, small: bool, noise: float, runs: int, borrowed: bool, times: int
) -> str:
    """`limit` is the threshold of a `small` change, else the floor. `noise` is negative if not learned."""
    if noise < 0:
        basis = f"the {limit:g}% floor and the samples' noise, with {'too little' if runs else 'no'} history"
    else:
        basis = f"the {noise:.2f}% noise of {runs} runs"
    if borrowed and runs:
        basis += ", borrowed from other machines" + ("" if noise < 0 else " and widened")
    reason = {SAME: f"within {basis}", UNSURE: f"not clear of {basis}"}.get(verdict, f"beyond {basis}")
    reason = f"under the {limit:g}% threshold" if small else reason
    return f"{reason}; median of {times} processes" if times > 1 else reason


def _cases(side: Side, *columns: Sequence[Any]) -> list[Case]:
    cases = []
    keys, names, places, positions, kinds = side.cases, side.names, side.places, side.positions, side.kinds
    for reason, row, verdict, base, new, ratio, low, high, judged, noise, runs, borrowed in zip(
        *columns, strict=True
    ):
        suite, benchmark, variant, params, case_id = names[keys[row]]
        (metric, unit), place = kinds[row], places[row]
        if not judged and verdict != SAME:
            reason = f"{unit!r} is neither better nor worse when it grows"
        cases.append(
            {
                "suite": suite,
                "benchmark": benchmark,
                "variant": variant,
                "params": params,
                "case_id": case_id,
                "device": place.name,
                "device_id": place.device_id,
                "status": "ok",
                "position": positions[row],
                "metric": metric,
                "unit": unit,
                "base": base,
                "new": new,
                "ratio": ratio,
                "interval": (low, high),
                "verdict": VERDICTS[verdict],
                "reason": reason,
                "judged": judged,
                "noise": noise,
                "history": runs,
                "borrowed": borrowed,
            }
        )
    return cases


def judge_cases(
    new: Side,
    rows: Ints,
    against: tuple[Side, Ints] | None,
    past: Past,
    thresholds: Thresholds,
    repeats: Repeats,
) -> tuple[list[int], list[Case]]:
    """Judge these rows `against` those of a base, or else their levels. The rows and cases, worst first."""
    if not rows.size:
        return [], []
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
    told_noise = np.where(learned & ~small, np.round(100 * noise, 2), -1)
    grounds = (verdicts, np.where(small, threshold, floor), small, told_noise, counts, borrowed, times)
    ratio, low, high = np.exp(np.clip([evidence.shown, *interval], -_LARGEST_LOG, _LARGEST_LOG))
    order = np.lexsort((np.where(verdicts == FASTER, ratio, -ratio), _PLACE_OF_VERDICT[verdicts]))
    reasons = list(map(_reason, *(column[order].tolist() for column in grounds)))
    # A step takes a few runs to become the level, and until then it is not the new run's doing.
    inherited = (verdicts == SLOWER) & (sign * (past.history.logs[rows, -1] - level) > 0.75 * evidence.change)
    for index in () if against else np.flatnonzero(inherited[order]).tolist():
        reasons[index] += "; the base's newest run is about as slow"
    noise = np.where(learned, noise, np.array(None))
    columns = (rows, verdicts, base, value, ratio, low, high, directed, noise, counts, borrowed)
    return rows[order].tolist(), _cases(new, reasons, *(column[order].tolist() for column in columns))
