"""Runs of a few cases with known noise."""

from datetime import datetime, timedelta, timezone

import numpy as np

from tests.support import make_result, make_run

START = datetime(2026, 1, 1, tzinfo=timezone.utc)
CASES = 6


class Recorder:
    """Each run is an hour after the last. Case n takes n + 1 ms, times its factor, with 0.3% noise."""

    def __init__(self, api=None, seed=0):
        self.api, self.random, self.count = api, np.random.default_rng(seed), 0

    def make(self, factors=None, branch="main", machine="card-1", each=None, source=None, **fields):
        self.count += 1
        times = np.arange(1, CASES + 1) * 1e-3 * np.exp(self.random.normal(0, 0.003, CASES))
        results = [
            make_result(time=float(time) * (factors or {}).get(n, 1), params={"n": n}) | (each or {})
            for n, time in enumerate(times)
        ]
        return make_run(
            *results,
            started_at=(START + timedelta(hours=self.count)).isoformat(),
            source={"branch": branch, "commit": f"c{self.count:03}"} | (source or {}),
            devices={"gpu0": {"name": "Test GPU", "machine": machine}},
            **fields,
        )

    def post(self, run):
        answer = self.api.post("/runs", json=run)
        assert answer.status_code == 201, answer.text
        return run["id"]

    def record(self, count=1, *arguments, **options):
        """The ids of `count` stored runs."""
        return [self.post(self.make(*arguments, **options)) for _ in range(count)]

    def compare(self, new, base="branch:main", **query):
        answer = self.api.get("/compare", params={"base": base, "new": new, **query})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def try_out(self, factors=None, **options):
        """Compare a run of another branch with main."""
        return self.compare(*self.record(1, factors, branch="topic", **options))


def by_n(comparison, field="verdict"):
    return {case["params"]["n"]: case[field] for case in comparison["cases"]}


def changed(comparison):
    return {n: verdict for n, verdict in by_n(comparison).items() if verdict in ("slower", "faster")}
