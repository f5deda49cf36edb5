"""Change points of series that are freed of single outliers and scaled by their noise."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..summary import median
from .measure import time_ratio
from .noise import Bools, Floats, neighbour_noise, split_gains, without_spikes

SHORTEST_LEVEL = 2
SHORTEST_SERIES = 5
CHANCE_OF_A_STREAK, LONGEST_STREAK = 0.1, 12
DEPTH = 500
# Prefixes of a series that are solved at once: enough to spread NumPy's overhead.
_BLOCK = 64


class Change(NamedTuple):
    #: The first index of the new level.
    start: int
    before: float
    after: float


def _penalty(length: int) -> float:
    """What a change must take off the squared error, in variances. The noise of a short series is a guess."""
    return (12 + 2 * math.log(length)) * (1 + 10 / length)


def _restless(scaled: Floats) -> Bools:
    """Which rows could hold a step or a bump. It spares the quiet majority the search."""
    length = scaled.shape[1]
    gain = split_gains(scaled).max(1)
    sums = (scaled - scaled.sum(1, keepdims=True) / length).cumsum(1)
    for width in (2, 8, 32):
        if 2 * width < length:
            gain = np.maximum(gain, np.abs(sums[:, width:] - sums[:, :-width]).max(1) ** 2 / width / 1.5)
    restless: Bools = gain > 0.8 * _penalty(length)
    return restless


def _shortest_level(spikes: int, length: int) -> int:
    """Where outliers are common, some come in a row by chance, and a level must outlast those."""
    runs, share = SHORTEST_LEVEL, spikes / length
    # A running median lets through any window of which most are outliers, whether they touch or not.
    while (
        runs < min(length // 4, LONGEST_STREAK)
        and length * math.comb(2 * runs - 2, runs - 1) * share**runs > CHANCE_OF_A_STREAK
    ):
        runs += 1
    return runs


def _search(scaled: Floats, shortest: int) -> list[int]:
    """The starts of the levels with the least squared error plus a penalty each (optimal partitioning)."""
    length = len(scaled)
    sums = np.zeros(length + 1)
    (scaled - scaled.sum() / length).cumsum(out=sums[1:])
    # For each prefix: the most that levels take off its error, and where the last of them starts.
    best, last_start = np.full(length + 1, -np.inf), np.zeros(length + 1, np.int64)
    best[0], places = 0, np.arange(length + 1.0)
    for first in range(shortest, length + 1, _BLOCK):
        ends, starts = slice(first, first + _BLOCK), slice(first + _BLOCK)
        runs = places[ends, None] - places[starts]
        gains = (sums[ends, None] - sums[starts]) ** 2 / np.maximum(runs, 1) - _penalty(length)
        gains[runs < shortest] = -np.inf
        best[ends], rows = gains[:, 0], np.arange(len(gains))
        # Each pass allows one more level to start within the block.
        while True:
            totals = gains + best[starts]
            last_start[ends] = chosen = totals.argmax(1)
            if not np.count_nonzero((found := totals[rows, chosen]) > best[ends]):
                break
            best[ends] = found
    edges = [length]
    while start := int(last_start[edges[-1]]):
        edges.append(start)
    return edges[:0:-1]


def _prune(logs: Floats, starts: list[int], threshold: float, kept: Sequence[int]) -> list[int]:
    """Drop the least convincing step until all pass the threshold and stand out from their own two levels."""
    shifted = logs - logs[0]
    sums, squares = [0.0, *shifted.cumsum().tolist()], [0.0, *(shifted * shifted).cumsum().tolist()]
    penalty = _penalty(len(logs))

    def error(start: int, end: int) -> float:
        return squares[end] - squares[start] - (sums[end] - sums[start]) ** 2 / (end - start)

    def strength(first: int, start: int, end: int) -> float:
        if start in kept:
            return math.inf
        step = (sums[end] - sums[start]) / (end - start) - (sums[start] - sums[first]) / (start - first)
        left = error(first, start) + error(start, end)
        clarity = (error(first, end) - left) * (end - first - 2) / max(left, 1e-18) / penalty
        return min(abs(step) / max(threshold, 1e-9), clarity)

    edges = [0, *starts, len(logs)]
    strengths = [strength(*edges[index : index + 3]) for index in range(len(starts))]
    while strengths and (weakest := min(strengths)) <= 1:
        index = strengths.index(weakest)
        del edges[index + 1], strengths[index]
        for near in range(max(index - 1, 0), min(index + 1, len(strengths))):
            strengths[near] = strength(*edges[near : near + 3])
    return edges[1:-1]


def find_changes(
    logs: Floats, thresholds: Sequence[float], acknowledged: Sequence[Sequence[int]]
) -> dict[int, list[Change]]:
    """The changes of each row that has any. An acknowledged index is always one."""
    found: dict[int, list[int]] = {row: [] for row, starts in enumerate(acknowledged) if starts}
    calm = logs
    if logs.shape[1] >= SHORTEST_SERIES:
        noise = neighbour_noise(logs)
        calm = without_spikes(logs, noise, SHORTEST_LEVEL)
        restless = calm.max(1) - calm.min(1) > thresholds
        if restless.any():
            restless &= _restless(calm / noise[:, None])
        for row in np.flatnonzero(restless).tolist():
            shortest = _shortest_level(int(np.count_nonzero(calm[row] != logs[row])), logs.shape[1])
            if shortest > SHORTEST_LEVEL:
                calm[row] = without_spikes(logs[row, None], noise[row, None], shortest)[0]
            found[row] = _search(calm[row] / noise[row], shortest)
    changes = {}
    for row, starts in found.items():
        kept = [start for start in acknowledged[row] if start > 0]
        if starts := _prune(calm[row], sorted({*starts, *kept}), thresholds[row], kept):
            values = logs[row].tolist()
            levels = [
                math.exp(median(values[start:end])) for start, end in pairwise([0, *starts, len(values)])
            ]
            changes[row] = [
                Change(start, *both) for start, both in zip(starts, pairwise(levels), strict=True)
            ]
    return changes


def describe_change(before: float, after: float, direction: int) -> dict[str, object]:
    ratio = time_ratio(before, after, direction)
    verdict = "unsure" if not direction else "slower" if ratio > 1 else "faster"
    return {"before": before, "after": after, "ratio": ratio, "verdict": verdict}
