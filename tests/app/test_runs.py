import pytest

from tests.support import make_result, make_run


def test_a_run_comes_back_as_sent(api):
    samples = [0.1 + 0.2, 1e-9, 5e-324]
    results = [
        make_result(time=samples, params={"n": n, "name": "é<b>"}, work={"flops": 2**62}) for n in range(150)
    ]
    run = make_run(*results, started_at="2027-01-04T10:00:00Z", tags={"note": "x"})
    assert api.post("/runs", json=run).status_code == 201
    stored = api.get(f"/runs/{run['id']}?samples=true").json()
    assert [result["params"] for result in stored["results"]] == [result["params"] for result in results]
    assert stored["results"][149]["metrics"]["time"] == {"unit": "s", "value": 1e-9, "samples": samples}
    assert stored["results"][0]["work"] == {"flops": 2**62}
    assert (stored["started_at"], stored["tags"]) == (run["started_at"], run["tags"])
    assert "samples" not in api.get(f"/runs/{run['id']}").json()["results"][0]["metrics"]["time"]
    assert api.post("/runs", json=stored).status_code == 200


def test_retry_conflict_and_deletion(api):
    run = make_run()
    assert [api.post("/runs", json=run).status_code for _ in range(2)] == [201, 200]
    assert api.post("/runs", json=run | {"host": "other"}).status_code == 409
    assert api.delete(f"/runs/{run['id']}").status_code == 204
    assert api.post("/runs", json=run).status_code == 410
    assert api.get(f"/runs/{run['id']}").status_code == 410
    assert api.get("/runs/never").status_code == 404
    assert [api.get(path).json()["items"] for path in ("/runs", "/devices", "/results")] == [[], [], []]


def test_a_bad_document_names_its_field_and_stores_nothing(api):
    bad = {
        "varient": make_run(make_result(varient="x")),
        "benchmark": make_run(make_result("a\0b")),
        "device": make_run(make_result(device="gpu9")),
        "metrics.time": make_run(make_result(time=-1)),
        "unit": make_run(make_result(metrics={"time": {"unit": "ms", "value": 1}})),
        "samples": make_run(make_result(metrics={"time": {"unit": "s"}})),
        "repeats the case": make_run(make_result(params={"n": 8}), make_result(params={"n": 8.0})),
        "started_at": make_run(started_at="2027-01-04T10:00:00"),
        "format": make_run(format=2),
    }
    for named, document in bad.items():
        answer = api.post("/runs", json=document)
        assert answer.status_code == 422
        assert named in answer.text
    assert api.post("/runs", content=b'{"format": 1, ').status_code == 422
    assert api.get("/runs").json()["items"] == []


def test_a_huge_body_is_refused_unread(api):
    assert api.post("/runs", content=b"{}", headers={"Content-Length": str(2**31)}).status_code == 413


@pytest.mark.parametrize("path", ["/runs", "/results", "/devices"])
def test_pages_cover_everything_once(api, path):
    for number in range(5):
        devices = {"gpu0": {"name": f"GPU {number}"}}
        api.post("/runs", json=make_run(devices=devices, started_at="2027-01-04T10:00:00Z"))
    pages = [api.get(path, params={"limit": 2}).json()]
    while pages[-1]["next"]:
        pages.append(api.get(path, params={"limit": 2, "cursor": pages[-1]["next"]}).json())
    assert [len(page["items"]) for page in pages] == [2, 2, 1]
    assert [item for page in pages for item in page["items"]] == api.get(path).json()["items"]
    assert api.get(path, params={"cursor": "x"}).status_code == 422
