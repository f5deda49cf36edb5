import random

import sqlalchemy as sa

from tests.support import make_result, make_run
from warpboard.app.store.latest import offer
from warpboard.app.tables.runs import latest


def submit(api, name, time=1.0):
    run = make_run(make_result(time=time), devices={"gpu0": {"name": name}})
    api.post("/runs", json=run).raise_for_status()
    return run["id"]


def shown(api):
    """The time that charts show for each device."""
    devices = api.get("/devices").json()["items"]
    return {
        device["label"]: [
            item["time"] for item in api.get("/results", params={"device": device["id"]}).json()["items"]
        ]
        for device in devices
    }


def rename(api, label, name):
    (device,) = (item for item in api.get("/devices").json()["items"] if item["label"] == label)
    return api.put(f"/devices/{device['id']}/name", json={"name": name})


def test_naming_an_unknown_device_merges_it_and_can_be_corrected(api):
    submit(api, "NVIDIA A1", 1.0)
    run_id = submit(api, "unknown", 2.0)
    assert rename(api, "unknown device", "a1").status_code == 204
    assert shown(api) == {"NVIDIA A1": [2.0]}
    assert api.get(f"/runs/{run_id}").json()["devices"]["gpu0"]["name"] == "unknown"
    api.put(f"/runs/{run_id}/devices/gpu0", json={"name": "B2"})
    submit(api, "unknown", 3.0)
    assert shown(api) == {"NVIDIA A1": [1.0], "B2": [2.0], "unknown device": [3.0]}


def test_an_alias_merges_stored_and_later_runs_until_it_is_removed(api):
    submit(api, "Tesla V100", 1.0)
    submit(api, "V100", 2.0)
    rename(api, "V100", "Tesla V100")
    assert shown(api) == {"Tesla V100": [2.0]}
    submit(api, "v100", 3.0)
    assert shown(api) == {"Tesla V100": [3.0]}
    assert api.delete("/device-aliases", params={"alias": "v100"}).status_code == 204
    assert shown(api) == {"Tesla V100": [1.0], "V100": [3.0]}


def test_aliases_follow_a_rename_and_never_form_a_circle(api):
    submit(api, "a")
    for alias, name in ("ab", "bc"):
        api.post("/device-aliases", json={"alias": alias, "name": name})
    assert api.get("/device-aliases").json()["items"] == [
        {"alias": "a", "name": "c"},
        {"alias": "b", "name": "c"},
    ]
    for alias, name in ("ca", ("unknown", "c"), ("c", " ")):
        assert api.post("/device-aliases", json={"alias": alias, "name": name}).status_code == 422
    rename(api, "c", "NVIDIA C")
    assert shown(api) == {"NVIDIA C": [1.0]}
    assert api.put("/devices/99/name", json={"name": "x"}).status_code == 404


def test_moving_and_deleting_runs_leaves_the_charts_as_a_rebuild_would(api, database):
    def latest_rows(connection):
        return sorted(connection.execute(sa.select(latest)))

    chance, run_ids = random.Random(0), []
    for _ in range(12):
        labels = {label: {"name": chance.choice("ABC")} for label in ("gpu0", "gpu1")}
        sizes = chance.sample(range(6), 4)
        results = [make_result(params={"n": n}, device=f"gpu{index % 2}") for index, n in enumerate(sizes)]
        run_ids.append(api.post("/runs", json=make_run(*results, devices=labels)).json()["id"])
    for run_id in reversed(run_ids):
        if chance.random() < 0.3:
            api.delete(f"/runs/{run_id}").raise_for_status()
        else:
            api.put(f"/runs/{run_id}/devices/gpu1", json={"name": chance.choice("ABCD")}).raise_for_status()
        with database.write() as connection:
            kept = latest_rows(connection)
            connection.execute(latest.delete())
            offer(connection)
            assert kept == latest_rows(connection)
