"""Samples come from scripted timers on a simulated clock."""

import itertools
import random
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from warpboard import Bench, Call
from warpboard.worker import sampling
from warpboard.worker.contest import Contest
from warpboard.worker.request import Request
from warpboard.worker.rig import Rig
from warpboard.worker.sampling import BUDGETS, Series
from warpboard.worker.timers import NeedsWallClock, spans_between_marks
from warpboard.worker.trial import Trial


class Scripted:
    """A call's time is what it returns."""

    precision, resolution = 0.005, 0

    def __init__(self, name, clock):
        self.name, self.clock = name, clock

    def sample(self, call, batch):
        seconds = [call.run(*arguments) for arguments in batch]
        self.clock.now += sum(seconds)
        return seconds


@pytest.fixture
def timer(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(sampling, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    return Scripted("device", clock)


def noisy(seconds, share):
    generator = random.Random(0)
    return lambda: seconds * generator.uniform(1 - share, 1 + share)


@pytest.mark.parametrize(
    ("seconds", "noise", "reason", "counts"),
    [
        (1e-5, 0.001, "precision", range(20, 36)),
        (1e-5, 0.5, "budget", [150]),
        (0.01, 0.01, "budget", [10, 11]),
        (0.2, 0.01, "budget", [3]),
        (5, 0.01, "budget", [1]),
    ],
)
def test_sampling_stops_when_the_median_is_known_or_dear(timer, seconds, noise, reason, counts):
    series = Series(Call(noisy(seconds, noise)), timer, BUDGETS["quick"])
    series.warm_up()
    while not series.stop_reason:
        series.take_turn()
    assert (series.stop_reason, len(series.samples) in counts) == (reason, True)


def contest(timer, **calls):
    rig = Rig(Request(preset="full"))
    rig.wall_timer = Scripted("wall", timer.clock)
    rig.choose_timer = lambda *_: timer
    bench = Bench(rig, "full", {}, {})
    for name, call in calls.items():
        bench.variant(name, call)
    trials = [Trial(rig, bench, variant, lambda: None) for variant in bench.variants.values()]
    return {
        variant.name: fields() for variant, fields in Contest(rig, trials, lambda _: nullcontext()).results()
    }


def test_a_card_that_heats_up_favours_no_variant(timer):
    jitter = noisy(1, 0.1)

    def heating():
        return 1e-3 * (1 + timer.clock.now)

    results = contest(timer, first=heating, second=heating, unsteady=lambda: heating() * jitter())
    times = [result["metrics"]["time"] for result in results.values()]
    assert timer.clock.now > 0.5
    assert times[0].samples == sorted(times[0].samples), "samples keep their order"
    assert max(time.value for time in times) < 1.03 * min(time.value for time in times)


def test_a_variant_that_comes_to_need_the_wall_clock_gives_it_to_all(timer):
    calls = itertools.count()

    def sometimes_waits():
        if next(calls) == 30:
            raise NeedsWallClock("synchronises")
        return 1e-4

    results = contest(timer, steady=lambda: 1e-4, waits=sometimes_waits)
    assert [result["conditions"].timer for result in results.values()] == ["device", "wall"]
    assert all("wall" in result["metrics"] for result in results.values())


def test_a_span_runs_from_the_first_start_to_the_last_end():
    records = [
        *((0, 5, "reset"), (5, 9, "warpboard_evict"), (10, 99, "warpboard_gate")),
        *((100, 400, "long"), (150, 200, "overlapping"), (500, 501, "warpboard_end")),
        *((600, 700, "reset"), (800, 801, "warpboard_gate"), (810, 860, ""), (900, 901, "warpboard_end")),
    ]
    assert spans_between_marks(records[::-1]) == [300e-9, 50e-9]
