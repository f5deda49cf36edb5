"""Pages remember what they read, and must still show every change."""

from tests import support
from tests.support import make_result, make_run


def submit(api, suite, time, device="Test GPU", **fields):
    sizes = [make_result(time=time * n, suite=suite, params={"n": n}, **fields) for n in (1, 2)]
    return support.submit(api, *sizes, devices={"gpu0": {"name": device, "kind": "gpu"}})


def shown(api, suite, column="time"):
    rows = api.get("/views/explore", params={"suite": suite, "table": "results"}).json()
    return sorted(row[column] for row in rows)


def counts(api):
    return {item["suite"]: item["results"] for item in api.get("/benchmarks").json()["items"]}


def test_a_new_or_deleted_run_shows_at_once_in_its_own_suite(api):
    submit(api, "a", 1)
    only = submit(api, "b", 5)
    assert (shown(api, "a"), shown(api, "b"), counts(api)) == ([1, 2], [5, 10], {"a": 2, "b": 2})
    newer = submit(api, "a", 3)
    assert (shown(api, "a"), shown(api, "b")) == ([3, 6], [5, 10])
    api.delete(f"/runs/{newer}")
    assert shown(api, "a") == [1, 2]
    api.delete(f"/runs/{only}")
    assert counts(api) == {"a": 2}


def test_moving_a_run_between_two_known_devices_shows_at_once(api):
    submit(api, "a", 1)
    submit(api, "b", 1, "Other GPU")
    moved = submit(api, "a", 3)
    assert shown(api, "a") == [3, 6]
    api.put(f"/runs/{moved}/devices/gpu0", json={"name": "Other GPU"})
    assert shown(api, "a") == [1, 2, 3, 6]


def test_a_new_ceiling_changes_the_shares_of_other_suites(api):
    def measure_ceiling(rate):
        api.post("/runs", json=make_run(make_result("copy", 1, suite="ceilings", work={"bytes": rate})))

    submit(api, "a", 1, work={"bytes": 100}, ceiling="copy")
    measure_ceiling(200)
    assert shown(api, "a", "ceiling_share") == [0.25, 0.5]
    measure_ceiling(400)
    assert shown(api, "a", "ceiling_share") == [0.125, 0.25]


def test_all_suites_are_offered_together_only_where_they_fit(api, monkeypatch):
    def suites(**query):
        controls = api.get("/views/devices", params=query).json()["controls"]
        return list(next(control for control in controls if control["name"] == "suite")["options"])

    for suite in "ab":
        for device in ("One", "Two"):
            submit(api, suite, 1, device)
    assert suites() == ["", "a", "b"]
    monkeypatch.setattr("warpboard.app.views.scope.MOST_MIXED_POINTS", 7)
    assert suites() == ["a", "b"]
    assert suites(device="One") == ["", "a", "b"]


def test_a_benchmark_suits_offload_for_as_long_as_its_latest_results_have_transfers(api):
    def suits():
        return bool(api.get("/views/offload").json()["charts"])

    submit(api, "a", 1)
    assert not suits()
    copying = submit(api, "a", 1, metrics={"total": {"unit": "s", "value": 1}})
    assert suits()
    api.delete(f"/runs/{copying}")
    assert not suits()
