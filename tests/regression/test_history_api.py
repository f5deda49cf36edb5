import time

import pytest

from tests.regression.histories import CASES, Recorder, changed
from tests.support import make_result, make_run
from warpboard.app.store import analysis


@pytest.fixture
def lab(api):
    return Recorder(api)


def series(api, n=0, **query):
    (found,) = api.get("/history", params={"param.n": n, **query}).json()["items"]
    return found


def groups(api, **query):
    listing = api.get("/regressions", params=query).json()
    assert listing["pending"] == 0
    return {
        group["run_id"]: [change["params"]["n"] for change in group["changes"]] for group in listing["items"]
    }


def test_a_change_names_its_commits_and_what_else_changed(lab, api):
    lab.record(8, environment={"driver": "550", "cuda": "13"}, each={"telemetry": {"sm_clock_mhz": 1980}})
    slow = {"telemetry": {"sm_clock_mhz": 1400}, "flags": {"throttled": "let it cool"}}
    first, *_ = lab.record(
        3, {0: 1.1, 1: 1.5, 2: 0.8}, environment={"driver": "560", "cuda": "13"}, each=slow
    )
    (change,) = series(api)["changes"]
    assert (change["index"], change["run_id"], change["verdict"]) == (8, first, "slower")
    assert change["ratio"] == pytest.approx(1.1, rel=0.01)
    assert change["commits"] == {"from": "c008", "to": "c009"}
    assert change["environment"] == [{"name": "driver", "base": "550", "new": "560"}]
    assert [found["name"] for found in change["telemetry"]] == ["sm_clock_mhz", "throttled"]
    assert series(api, 3)["changes"] == []
    assert groups(api) == {first: [1, 0, 2]}
    listed = api.get("/regressions").json()["items"][0]["changes"][1]
    assert {name: listed[name] for name in change if name != "index"} | {"index": 8} == change


def test_points_go_by_commit_and_leave_out_dirty_runs(lab, api):
    (late,) = lab.record(source={"committed_at": "2025-06-02T00:00:00Z"})
    (early,) = lab.record(source={"committed_at": "2025-06-01T00:00:00Z"})
    (dirty,) = lab.record(source={"dirty": True})
    (failed,) = lab.record(each={"status": "failed"})
    (topic,) = lab.record(branch="topic")
    points = series(api)["points"]
    assert [point["run_id"] for point in points] == [early, late, failed]
    assert (points[-1]["status"], points[-1]["time"]) == ("failed", None)
    assert dirty in [point["run_id"] for point in series(api, provisional=True)["points"]]
    assert [point["run_id"] for point in series(api, branch="topic")["points"]] == [topic]
    assert lab.compare(early)["compared"] == 0


def test_machines_and_conditions_have_their_own_series_and_pages_go_by_case(lab, api):
    lab.record(), lab.record(machine="card-2"), lab.record(each={"conditions": {"cache": "hot"}})
    first = api.get("/history?limit=4").json()
    rest = api.get("/history", params={"cursor": first["next"]}).json()
    assert (len(first["items"]), len(rest["items"]), rest["next"]) == (3 * 4, 3 * (CASES - 4), None)
    assert api.get("/history?device=another").json()["items"] == []
    assert len(api.get("/history?format=csv").text.splitlines()) == 1 + 3 * CASES


def test_a_rate_that_falls_is_a_regression(lab, api):
    for value in [100] * 5 + [50] * 3:
        metrics = {"bytes_rate": {"unit": "B/s", "value": value}}
        lab.post(make_run(make_result(params={"n": 0}, metrics=metrics)))
    (listed,) = api.get("/regressions").json()["items"][0]["changes"]
    for change in (listed, *series(api)["changes"]):
        assert (change["ratio"], change["verdict"]) == (pytest.approx(2), "slower")


def test_acknowledging_resets_the_baseline_and_can_be_undone(lab, api):
    slow = {0: 1.2, 1: 1.1}
    lab.record(10)
    first, _ = lab.record(2, slow)
    path = f"/runs/{first}/acknowledgements"
    comparison = lab.try_out(slow | {2: 1.05})
    assert changed(comparison) == {0: "slower", 1: "slower", 2: "slower"}
    assert ["newest run is about as slow" in case["reason"] for case in comparison["cases"][:3]] == [
        True,
        True,
        False,
    ]
    assert api.post(path, json={"cases": [series(api)["case_id"]], "note": "safer"}).json() == {
        "acknowledged": 1
    }
    assert changed(lab.try_out(slow)) == {1: "slower"}
    assert changed(lab.try_out({0: 1.25})) == {0: "slower"}
    assert api.post(path).status_code == 200
    assert (groups(api), groups(api, acknowledged=True)) == ({}, {first: [0, 1]})
    assert series(api)["changes"][0]["acknowledged"]
    assert api.delete(path).json() == {"withdrawn": 2}
    assert changed(lab.try_out(slow)) == {0: "slower", 1: "slower"}


def test_a_single_run_can_be_accepted_but_not_an_unchanged_one(lab, api):
    *_, unchanged = lab.record(10)
    (run,) = lab.record(1, {0: 1.2})
    assert groups(api) == {}
    assert api.post(f"/runs/{unchanged}/acknowledgements").status_code == 422
    api.post(f"/runs/{run}/acknowledgements", json={"cases": [series(api)["case_id"]]})
    assert changed(lab.try_out({0: 1.2})) == {}
    assert groups(api, acknowledged=True) == {run: [0]}


def test_the_list_follows_deletions_and_thresholds(lab, api):
    *_, last = lab.record(8)
    first, second, _ = lab.record(3, {0: 1.05})
    assert groups(api) == {first: [0]}
    api.delete(f"/runs/{first}"), api.delete(f"/runs/{last}")
    assert groups(api) == {second: [0]}
    api.put("/thresholds/copy", json={"percent": 10})
    assert (groups(api), series(api)["changes"]) == ({}, [])


def test_a_long_queue_is_left_to_the_background(request, monkeypatch, database):
    monkeypatch.setattr(analysis, "SHORT_QUEUE", 0)
    monkeypatch.setattr(analysis, "QUIET_SECONDS", 0.05)
    lab = Recorder(request.getfixturevalue("api"))
    lab.record(8)
    first, _ = lab.record(2, {0: 1.2})
    while lab.api.get("/regressions").json()["pending"]:
        time.sleep(0.05)
    assert groups(lab.api) == {first: [0]}
