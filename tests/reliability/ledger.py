"""Runs that can be recognised again, and a check that a server holds exactly those it should."""

import itertools
import random
from collections import Counter
from datetime import datetime, timedelta, timezone

from tests.reliability.furnished import ok
from tests.support import make_result, make_run

START = datetime(2026, 1, 1, tzinfo=timezone.utc)
# More than one block of results, in an order of each run's own.
SHARED_CASES = 70
DEVICES = 3
#: For a client that threads share: one thread's request may close a connection that another is about to use.
UNPOOLED = {"Connection": "close"}


def numbered_run(number, samples=3):
    """Runs share cases and devices, and each group of ten brings new cases too."""
    chance = random.Random(number)
    cases = [*range(SHARED_CASES), *(1000 + number // 10 * 5 + n for n in range(5))]
    chance.shuffle(cases)
    results = [make_result(time=[chance.random() for _ in range(samples)], params={"n": n}) for n in cases]
    return make_run(
        *results,
        id=f"run-{number}",
        started_at=(START + timedelta(minutes=number)).isoformat(),
        devices={"gpu0": {"name": f"Card {number % DEVICES}"}},
    )


def _samples(run):
    return [(result["params"]["n"], result["metrics"]["time"]["samples"]) for result in run["results"]]


def _all_items(api, path, **query):
    page = ok(api.get(path, params=query)).json()
    items = page["items"]
    while page["next"]:
        page = ok(api.get(path, params=query | {"cursor": page["next"]})).json()
        items += page["items"]
    return items


class Ledger:
    def __init__(self, samples=3):
        self.samples, self.numbers, self.acknowledged = samples, itertools.count(), set()

    def run(self, number):
        return numbered_run(number, self.samples)

    def is_whole(self, answer, number):
        return _samples(ok(answer).json()) == _samples(self.run(number))

    def audit(self, api):
        """Exactly the acknowledged runs, whole and once, in the documents, histories and latest results."""
        runs = _all_items(api, "/runs", limit=1000)
        assert sorted(run["id"] for run in runs) == sorted(f"run-{number}" for number in self.acknowledged)
        device_of = {run["id"]: run["devices"]["gpu0"]["id"] for run in runs}
        newest, points = {}, Counter()
        for number in sorted(self.acknowledged):
            answer = api.get(f"/runs/run-{number}?samples=true")
            assert self.is_whole(answer, number)
            for n, _ in _samples(answer.json()):
                newest[n, device_of[f"run-{number}"]] = f"run-{number}"
                points[n] += 1
        names = [device["name"] for device in _all_items(api, "/devices")]
        assert len(names) == len(set(names)) == len(set(device_of.values()))
        latest = [
            ((item["params"]["n"], item["device_id"]), item["run_id"]) for item in _all_items(api, "/results")
        ]
        assert sorted(latest) == sorted(newest.items())
        in_histories = Counter()
        for series in _all_items(api, "/history", depth=10_000):
            in_histories[series["params"]["n"]] += len(series["points"])
        assert in_histories == points
