"""The last 20 of 40 unchanged H200 runs, each against `branch:main`."""

import copy
import gzip
import json

import pytest


def slowed(run, positions, factor):
    run = copy.deepcopy(run)
    for position in positions:
        metric = run["results"][position]["metrics"]["time"]
        metric["samples"] = [sample * factor for sample in metric["samples"]]
    return run


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_slowdowns_are_caught_without_crying_wolf(corpus, api):
    def slower(run):
        cases = api.post("/compare?base=branch:main", json={"run": run}).json()["cases"]
        return {case["position"] for case in cases if case["verdict"] == "slower"}

    failed, caught = 0, {1.02: 0, 1.05: 0}
    with gzip.open(corpus / "repeats" / "h200-unchanged.jsonl.gz") as lines:
        for index, run in enumerate(map(json.loads, lines)):
            if index >= 20:
                failed += bool(slower(run))
                fifth = set(range(index % 5, 50, 5))
                for factor in caught:
                    caught[factor] += len(slower(slowed(run, fifth, factor)) & fifth)
            api.post("/runs", json=run)
    assert failed <= 1
    assert caught[1.02] >= 0.55 * 200
    assert caught[1.05] >= 0.85 * 200
    assert api.get("/regressions").json() == {"items": [], "next": None, "pending": 0}
