import json
import struct

import sqlalchemy as sa

from tests.importers.samples import SAMPLES, nvbench, nvbench_state
from tests.support import make_run
from warpboard.app.tables.imports import originals

TABLE = SAMPLES["table"].encode("utf-16")


def upload(api, data=TABLE, name="r.csv", **query):
    return api.post("/imports", params=query, files={"file": (name, data)})


def test_an_import_is_stored_once_with_its_original(api):
    preview = upload(api, preview=True)
    assert (preview.status_code, preview.json()["rows"][0]["time"]) == (200, "2.50 ms")
    assert api.get("/runs").json()["items"] == []
    first = upload(api)
    again = api.post("/imports", params={"name": "copy.csv"}, content=SAMPLES["table"])
    assert (first.status_code, again.status_code) == (201, 200)
    (run,) = api.get("/runs").json()["items"]
    assert run["origin"] == {"format": "table", "file": "r.csv"}
    original = api.get(f"/runs/{run['id']}/original")
    assert (original.content, original.headers["content-disposition"]) == (
        TABLE,
        'attachment; filename="r.csv"',
    )


def test_importing_again_brings_a_deleted_run_back_and_a_retry_does_not(api):
    run_id = upload(api).json()["runs"][0]["id"]
    document = api.get(f"/runs/{run_id}").json()
    api.delete(f"/runs/{run_id}")
    assert api.post("/runs", json=document).status_code == 410
    assert upload(api).status_code == 201
    assert api.get(f"/runs/{run_id}/original").content == TABLE


def test_a_file_is_kept_until_its_last_run_is_deleted(api, database):
    first, second = (run["id"] for run in upload(api, SAMPLES["gbench-console"] * 2).json()["runs"])
    api.delete(f"/runs/{first}")
    assert api.get(f"/runs/{second}/original").status_code == 200
    api.delete(f"/runs/{second}")
    with database.read() as connection:
        assert connection.execute(sa.select(originals)).all() == []


def test_a_refused_file_stores_nothing(api):
    taken = make_run()
    api.post("/runs", json=taken)
    assert (
        upload(api, f"{json.dumps(make_run())}\n{json.dumps(taken | {'host': 'other'})}").status_code == 409
    )
    refusal = upload(api, "kernel,elapsed\na,1\n")
    assert (refusal.status_code, "r.csv: line 1" in refusal.json()["detail"]) == (422, True)
    assert upload(api, devise="x").status_code == 422
    assert api.post("/imports", files={"file": ("r", TABLE)}, data={"unit": "ms"}).status_code == 422
    assert (
        api.post("/imports", content="x", headers={"content-type": "multipart/form-data"}).status_code == 422
    )
    assert len(api.get("/runs").json()["items"]) == 1


def test_nvbench_samples_travel_with_the_file(api):
    where = [{"name": "filename", "value": "r.json-bin/0.bin"}, {"name": "size", "value": "2"}]
    text = nvbench(nvbench_state(8, 9, {"tag": "nv/json/bin:nv/cold/sample_times", "data": where}))
    files = [("file", ("r.json", text)), ("samples", ("0.bin", struct.pack("<2f", 1, 2)))]
    assert api.post("/imports", files=files).json()["rows"][0]["time"] == "1.50 s"


def test_a_public_server_shows_the_run_but_not_its_original(api):
    run_id = upload(api).json()["runs"][0]["id"]
    api.app.state.public = True
    del api.headers["Authorization"]
    assert [api.get(f"/runs/{run_id}{path}").status_code for path in ("", "/original")] == [200, 401]
    assert upload(api, preview=True).status_code == 401
