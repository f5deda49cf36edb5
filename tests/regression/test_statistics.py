import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from warpboard.regression.changes import _penalty, _search, find_changes
from warpboard.regression.noise import History, learn, without_spikes
from warpboard.regression.verdicts import SLOWER, Evidence, judge

NOISE = 0.01


@pytest.fixture
def random():
    return np.random.default_rng(0)


def learned(logs):
    counts = np.full(len(logs), logs.shape[1])
    return learn(History(logs, counts, counts))


def starts(logs):
    found = find_changes(np.array([logs]), [0.01], [[]])
    return [change.start for change in found.get(0, [])]


@pytest.mark.parametrize(("cases", "runs"), [(1, 20), (50, 6), (50, 30), (400, 12)])
def test_false_alarms_stay_rare_whatever_the_number_of_cases(random, cases, runs):
    trials, zeros = 400, np.zeros(cases)
    level, noise, used, freedom = (
        each.reshape(trials, cases) for each in learned(random.normal(0, NOISE, (trials * cases, runs)))
    )
    changes, errors = random.normal(0, NOISE, level.shape) - level, noise * np.sqrt(1 + 1 / used)
    floors = np.where(freedom < 4, 0.08, 0)
    alarms = sum(
        SLOWER in judge(Evidence(change, error, np.maximum(free, 4), floor, zeros, change))[0]
        for change, error, free, floor in zip(changes, errors, freedom, floors, strict=True)
    )
    assert alarms <= 0.04 * trials


def test_steps_and_outliers_leave_level_and_noise_alone(random):
    logs = random.normal(0, NOISE, (300, 30))
    logs[:, 8:] += 0.5
    logs[:, 22:] -= 0.2
    logs[:, 14] += 2
    level, noise, _, _ = learned(logs)
    assert np.abs(level - 0.3).max() < 3 * NOISE
    assert np.median(noise) == pytest.approx(NOISE, rel=0.1)


@given(st.lists(st.floats(-9, 9), min_size=5, max_size=5))
def test_the_quick_median_of_five_is_the_median(values):
    assert without_spikes(np.array([values]), np.zeros(1), 3)[0, 2] == np.median(values)


@pytest.mark.parametrize(("length", "shortest"), [(5, 2), (40, 2), (66, 3), (150, 5)])
def test_the_search_finds_the_best_partition(random, length, shortest):
    def cost(values):
        return values.var() * len(values) + _penalty(length)

    values = random.normal(0, 1, length) + 9 * np.cumsum(random.random(length) < 0.15) % 27
    least = {0: 0}
    for end in range(shortest, length + 1):
        least[end] = min(least[start] + cost(values[start:end]) for start in least if end - start >= shortest)
    edges = itertools.pairwise([0, *_search(values, shortest), length])
    assert sum(cost(values[start:end]) for start, end in edges) == pytest.approx(least[length])


def test_steps_are_found_and_single_outliers_are_not(random):
    logs = random.normal(0, NOISE, 120)
    logs[[30, -1]] += 1
    assert starts(logs) == []
    logs[50:] += 0.08
    logs[90:95] -= 0.3
    assert starts(logs) == [50, 90, 95]


def test_outliers_that_are_common_may_come_in_pairs(random):
    logs = random.normal(0, NOISE, 400) + (random.random(400) < 0.08)
    logs[200:202] += 1
    assert starts(logs) == []


def test_a_step_under_the_threshold_or_a_coarse_timer_is_no_change(random):
    assert starts([0] * 9 + [0.005] * 9) == []
    assert starts(0.03 * (random.random(200) < 0.4)) == []
    assert starts([0] * 9 + [0.02] * 2) == [9]
