import pytest

from tests.regression.histories import CASES, Recorder, by_n, changed
from tests.support import make_result, make_run


@pytest.fixture
def lab(api):
    return Recorder(api)


def test_a_branch_is_its_recent_level_and_the_worst_case_comes_first(lab):
    lab.record(12, environment={"driver": "550"})
    assert lab.try_out()["passed"]
    comparison = lab.try_out({1: 1.03, 2: 1.5, 3: 0.9}, environment={"driver": "560"})
    assert changed(comparison) == {2: "slower", 1: "slower", 3: "faster"}
    worst = comparison["cases"][0]
    assert worst["params"] == {"n": 2}
    assert worst["interval"][0] < 1.5 < worst["interval"][1] < 1.55
    assert "noise of 12 runs" in worst["reason"]
    assert comparison["geomean"] == pytest.approx((1.03 * 1.5 * 0.9) ** (1 / CASES), rel=0.01)
    assert comparison["environment"] == [{"name": "driver", "base": "550", "new": "560"}]
    assert comparison["failures"] == ["2 slower"]
    assert list(by_n(lab.compare(comparison["new"]["id"], match="SLOWER n=1"))) == [1]


def test_only_earlier_clean_runs_of_the_branch_machine_and_conditions_count(lab):
    everything = dict.fromkeys(range(CASES), 2)
    lab.record(6)
    lab.record(3, everything, branch="other")
    lab.record(3, everything, source={"dirty": True})
    lab.record(3, everything, machine="card-2")
    lab.record(3, everything, each={"conditions": {"cache": "hot"}})
    (new,) = lab.record()
    lab.record(3, everything)
    comparison = lab.compare(new)
    assert (changed(comparison), set(by_n(comparison, "history").values())) == ({}, {6})


def test_a_past_step_and_an_outlier_move_neither_level_nor_noise(lab):
    lab.record(10)
    lab.record(4, {0: 1.3})
    lab.record(1, {0: 1.3, 1: 3})
    assert changed(lab.try_out({0: 1.3})) == {}
    assert changed(lab.try_out({0: 1.3 * 1.04, 1: 1.04})) == {0: "slower", 1: "slower"}


def test_a_new_machine_borrows_its_devices_history_with_wider_noise(lab):
    lab.record(12)
    comparison = lab.try_out({0: 1.025, 1: 1.2}, machine="card-2")
    assert changed(comparison) == {1: "slower"}
    assert "borrowed" in comparison["cases"][0]["reason"]


def test_two_runs_use_the_history_if_there_is_one_and_else_the_floor(lab):
    (base,), (new,) = lab.record(branch="a"), lab.record(1, {0: 1.04, 1: 1.2}, branch="b")
    comparison = lab.compare(new, base)
    assert (by_n(comparison)[0], changed(comparison)) == ("unsure", {1: "slower"})
    assert "8% floor" in by_n(comparison, "reason")[0]
    *_, base = lab.record(12)
    (new,) = lab.record(1, {0: 1.04}, branch="b")
    assert changed(lab.compare(new, base)) == changed(lab.compare("branch:b", base)) == {0: "slower"}


def test_added_missing_and_newly_wrong_cases_are_listed(lab):
    lab.record(3)
    run = lab.make(branch="topic")
    del run["results"][0]
    run["results"][0] |= {"status": "wrong", "message": "off by one"}
    run["results"][1] |= {"status": "skipped"}
    run["results"].append(make_result("fresh"))
    comparison = lab.compare(lab.post(run))
    assert sorted(case["params"]["n"] for case in comparison["missing"]) == [0, 2]
    assert [case["benchmark"] for case in comparison["added"]] == ["fresh"]
    assert [(case["message"], case["newly"]) for case in comparison["broken"]] == [("off by one", True)]
    assert (comparison["cases"][0]["ratio"], comparison["compared"]) == (None, 3)
    assert comparison["failures"] == ["1 wrong"]


def test_other_conditions_or_no_base_mean_that_nothing_was_compared(lab):
    assert lab.try_out()["failures"] == ["nothing could be compared"]
    lab.record(2)
    comparison = lab.try_out({0: 2}, each={"conditions": {"timer": "wall"}})
    assert comparison["failures"] == ["nothing could be compared"]
    assert comparison["cases"][0]["reason"] == "the conditions differ: none stated, then timer=wall"


def test_a_case_that_failed_on_the_branch_has_no_level_and_says_why(lab):
    lab.record(each={"status": "failed", "message": "no memory"})
    assert set(by_n(lab.try_out(), "reason").values()) == {"the base result is failed: no memory"}


def test_each_case_has_its_own_newest_thirty_runs(lab):
    for index in range(35):
        run = lab.make()
        if index % 2:
            del run["results"][0]
        run["results"][-1]["status"] = "failed" if index == 30 else "ok"
        lab.post(run)
    assert by_n(lab.try_out(), "history") == {0: 18, 1: 30, 2: 30, 3: 30, 4: 30, 5: 30}


def test_rates_are_compared_as_times(lab):
    def rated(value):
        return make_run(make_result(metrics={"flops_rate": {"unit": "FLOP/s", "value": value}}))

    base, new = lab.post(rated(100)), lab.post(rated(200))
    for side in (base, "branch:main"):
        (case,) = lab.compare(new, side)["cases"]
        assert (case["ratio"], case["verdict"]) == (pytest.approx(0.5), "faster")


def test_thresholds_are_kept_by_benchmark_and_a_query_overrides_them(lab, api):
    lab.record(10)
    new = lab.try_out({0: 1.05})["new"]["id"]
    assert api.put("/thresholds/default/copy", json={"percent": 10}).status_code == 204
    assert api.get("/thresholds").json()["items"] == [{"name": "default/copy", "percent": 10}]
    assert by_n(lab.compare(new), "reason")[0] == "under the 10% threshold"
    assert changed(lab.compare(new, threshold="2%")) == {0: "slower"}
    assert api.delete("/thresholds/default/copy").status_code == 204
    assert changed(lab.compare(new)) == {0: "slower"}
    assert api.get("/compare", params={"new": new, "threshold": "0.05"}).status_code == 422


def test_a_sent_run_is_compared_as_if_stored_and_is_not_kept(lab, api):
    lab.record(10)
    run = lab.make({0: 1.05})
    sent = api.post("/compare", json={"run": run}).json()
    assert len(api.get("/runs").json()["items"]) == 10
    assert sent["cases"] == lab.compare(lab.post(run))["cases"]
    again = api.post(
        "/compare", json={"run": run, "repeats": [{"position": 0, "values": [1e-3, 1e-3]}]}
    ).json()
    assert (changed(sent), changed(again)) == ({0: "slower"}, {})


def test_unknown_sides_are_named(api):
    assert api.get("/compare?new=nothing").json()["detail"] == "there is no run nothing"
    assert api.get("/compare?new=branch:x").json()["detail"] == "there is no run on branch:x"
