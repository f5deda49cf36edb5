import itertools
import random

import pytest

from warpboard import InputError
from warpboard.graphs import planner
from warpboard.graphs.planner import Timing, best_plan


def random_timings(rng, devices, epochs, segments):
    timings = []
    for device, segment in itertools.product(devices, range(segments)):
        link = 0 if device == "cpu" else rng.choice([0.02, 0.3, 2]) * 1e-5
        send, receive = link * rng.random(), link * rng.random()
        timings += [
            Timing(device, kernel, epoch, segment, rng.uniform(1e-6, 4e-5), send, receive)
            for epoch in range(epochs)
            for kernel in ("a", "b")
        ]
    return timings


def epoch_time(timings, team, chosen):
    """`team` holds (device, copy) pairs, and `chosen` a member and a timing for each segment."""
    if len(team) == 1:
        return sum(timing.seconds for _, timing in chosen)
    receive = {(timing.device, timing.segment): timing.receive for timing in timings}
    busy = [sum(it.seconds + it.send for owner, it in chosen if owner == member) for member in team]
    waits = [
        sum(receive[member[0], it.segment] for owner, it in chosen if owner != member) for member in team
    ]
    return max(busy) + max(waits)


def brute_force(timings, counts):
    members = [(device, copy) for device, count in counts.items() for copy in range(count)]
    totals = []
    for team in (team for size in range(len(members)) for team in itertools.combinations(members, size + 1)):
        totals.append(0)
        for epoch in {timing.epoch for timing in timings}:
            offers = {}
            for member, timing in itertools.product(team, timings):
                if (timing.device, timing.epoch) == (member[0], epoch):
                    offers.setdefault(timing.segment, []).append((member, timing))
            totals[-1] += min(
                epoch_time(timings, team, chosen) for chosen in itertools.product(*offers.values())
            )
    return min(totals)


@pytest.mark.parametrize(
    "counts", [{"cpu": 1, "A": 1}, {"cpu": 1, "A": 2}, {"cpu": 1, "A": 1, "B": 1}, {"A": 3}], ids=str
)
def test_the_plan_is_as_good_as_brute_force(counts):
    team_sizes = set()
    for seed in range(8):
        timings = random_timings(random.Random(seed), ["cpu", "A", "B"], epochs=2, segments=4)
        plan = best_plan(timings, counts)
        assert plan.proven
        assert plan.seconds == pytest.approx(brute_force(timings, counts), rel=1e-6)
        assert [(it.epoch, it.segment) for it in plan.assignments] == list(
            itertools.product(range(2), range(4))
        )
        assert plan.best_alone[1] == pytest.approx(min(brute_force(timings, {name: 1}) for name in counts))
        team_sizes.add(len(plan.devices))
    assert max(team_sizes) == sum(counts.values())


def equal_jobs(*seconds):
    return [Timing("GPU", "warp", 0, segment, time) for segment, time in enumerate(seconds)]


def test_it_beats_the_greedy_choice_unless_time_runs_out(monkeypatch):
    assert best_plan(equal_jobs(3, 3, 2, 2, 2), {"GPU": 2}).seconds == 6
    monkeypatch.setattr(planner, "SOLVER_SECONDS", 0)
    hurried = best_plan(equal_jobs(3, 3, 2, 2, 2), {"GPU": 2})
    assert (hurried.seconds, hurried.proven, hurried.floor) == (7, False, pytest.approx(6))


def test_transfers_can_leave_the_gpu_alone():
    def plan(link):
        on_gpu = [Timing("GPU", "k", 0, segment, 1, link, link) for segment in range(2)]
        return best_plan(on_gpu + [Timing("CPU", "k", 0, segment, 1.25) for segment in range(2)])

    assert plan(0).verdict == "Sharing among 2 devices is 1.600× as fast as GPU alone"
    assert (plan(0.5).verdict, plan(0.5).seconds) == ("GPU alone is best", 2)


def test_a_second_gpu_is_left_out_where_transfers_outweigh_it():
    timings = [Timing("GPU", "k", 0, segment, 1, 1, 1) for segment in range(2)]
    assert best_plan(timings, {"GPU": 2}).verdict == "GPU alone is best"


def test_an_epoch_never_mixes_pushing_and_pulling():
    times = {"cpu-push": (1, 10), "cpu-pull": (8, 2)}
    plan = best_plan(
        [
            Timing("CPU", kernel, 0, segment, pair[segment])
            for kernel, pair in times.items()
            for segment in range(2)
        ]
    )
    assert [it.kernel for it in plan.assignments] == ["cpu-pull", "cpu-pull"]


def test_a_segment_that_a_device_lacks_goes_to_another():
    timings = [*equal_jobs(1), Timing("CPU", "k", 0, 1, 5)]
    plan = best_plan(timings)
    assert (plan.seconds, plan.best_alone) == (5, None)
    with pytest.raises(InputError, match="not measured on GPU"):
        best_plan(timings, {"GPU": 1})
    with pytest.raises(InputError, match="at most 16"):
        best_plan(timings, {"GPU": 10**9})
