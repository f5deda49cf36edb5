from tests import support
from tests.support import make_result, make_run
from warpboard.app.store.latest import set_default_branch


def submit(api, day, time=1.0, source=None, **fields):
    started_at = f"2027-01-{day:02}T00:00:00Z"
    return support.submit(api, make_result(time=time, **fields), started_at=started_at, source=source)


def times(api, **filters):
    return [item["time"] for item in api.get("/results", params=filters).json()["items"]]


def test_the_latest_goes_by_start_and_survives_a_skip_and_a_deletion(api):
    newest = submit(api, 3, 3.0)
    submit(api, 2, 2.0)
    submit(api, 4, status="skipped")
    submit(api, 5, status="skipped", conditions={"timer": "events"})
    assert times(api) == [3.0]
    api.delete(f"/runs/{newest}")
    assert times(api) == [2.0]


def test_a_wrong_result_is_shown_without_a_time_or_rate(api):
    submit(api, 1)
    submit(api, 2, status="wrong", work={"flops": 1})
    (item,) = api.get("/results").json()["items"]
    assert (item["status"], item["time"], item["rates"]) == ("wrong", None, {})


def test_the_default_branch_outranks_others_which_stand_in_for_it(api, database):
    feature = submit(api, 2, 2.0, {"commit": "b", "branch": "feature"})
    assert [item["stand_in"] for item in api.get("/results").json()["items"]] == [True]
    submit(api, 1, 1.0, {"commit": "a", "branch": "main"})
    submit(api, 3, 3.0, {"commit": "a", "branch": "main", "dirty": True})
    submit(api, 4, 4.0, {"commit": "c"})
    assert (times(api), times(api, branch="feature"), times(api, run=feature)) == ([1.0], [2.0], [2.0])
    with database.write() as connection:
        set_default_branch(connection, "feature")
    assert (times(api), times(api, branch="main")) == ([2.0], [1.0])


def test_conditions_never_share_a_result(api):
    submit(api, 1, 1.0, conditions={"cache": "cold"})
    submit(api, 2, 2.0, conditions={"cache": "hot"})
    assert sorted(times(api)) == [1.0, 2.0]


def test_filters_tell_true_from_one(api):
    values = [True, 1, 1e8, "x"]
    api.post(
        "/runs", json=make_run(*(make_result(time=i + 1, params={"p": v}) for i, v in enumerate(values)))
    )
    assert [times(api, **{"param.p": text}) for text in ("true", "1.0", "1e8", "x")] == [[1], [2], [3], [4]]
    assert len(times(api, device="test  gpu", benchmark="copy")) == 4
    assert times(api, device="other") == times(api, variant="other") == []


def test_devices_are_models(api):
    described = [
        {"name": "NVIDIA H100"},
        {"name": "h100", "properties": {"sm_count": 132}},
        {"name": "H100", "properties": {"sm_count": 114}},
        {"name": "H100", "properties": {"mig": "1g.10gb"}},
        {"name": "unknown"},
        {"name": "unknown"},
    ]
    for device in described:
        api.post("/runs", json=make_run(devices={"gpu0": device}))
    devices = api.get("/devices").json()["items"]
    assert len({device["label"] for device in devices}) == len(devices) == 5
    assert devices[0]["properties"] == {"sm_count": 132}


def test_two_cards_of_one_model_share_a_run(api):
    devices = {"gpu0": {"name": "A"}, "gpu1": {"name": "A"}}
    run = make_run(make_result(), make_result(device="gpu1"), devices=devices)
    assert api.post("/runs", json=run).status_code == 201
    assert len(times(api)) == 1
