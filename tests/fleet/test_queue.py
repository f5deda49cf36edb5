import pytest

from tests.support import make_result, make_run
from warpboard.app import clock


def announce(api, name="node/gpu0", device="NVIDIA H100", suites=("gemm",)):
    worker = {"name": name, "device": {"name": device}, "suites": suites, "lease_seconds": 30}
    return api.post("/workers", json=worker).json()["id"]


def claim(api, worker):
    return api.post(f"/workers/{worker}/claim").json()["job"]


def tell(api, job, route, body):
    return api.post(f"/jobs/{job['id']}/{route}", json=body, headers={"X-Lease": job["lease"]}).status_code


@pytest.fixture
def wait(monkeypatch):
    def move_on(seconds):
        later = clock.now() + seconds * clock.SECOND
        monkeypatch.setattr(clock, "now", lambda: later)

    return move_on


def test_jobs_go_to_the_right_device_one_at_a_time(api):
    h100, v100 = announce(api), announce(api, "old/gpu0", "Tesla V100-SXM2")
    other = announce(api, "third/gpu0", suites=["mine"])
    first, second = (
        api.post("/jobs", json={"suite": "gemm", "device": "v100"}).json()["items"][0] for _ in range(2)
    )
    assert (claim(api, h100), claim(api, other)) == (None, None)
    job = claim(api, v100)
    assert (job["id"], claim(api, v100)) == (first["id"], None)
    assert tell(api, job, "run", make_run()) == 201
    assert claim(api, v100)["id"] == second["id"]
    each = api.post("/jobs", json={"suite": "gemm", "each_device": True}).json()["items"]
    assert sorted(job["target"] for job in each) == ["NVIDIA H100", "Tesla V100-SXM2"]


def test_a_cpu_leaves_jobs_for_any_device_to_a_gpu_that_is_online(api, wait):
    announce(api)
    cpu = announce(api, "head/cpu", "Xeon", suites=["gemm", "mine"])
    asked = [{"suite": "gemm"}, {"suite": "gemm", "device": "Xeon"}, {"suite": "mine"}]
    for_any, *others = (api.post("/jobs", json=job).json()["items"][0]["id"] for job in asked)
    for expected in others:
        job = claim(api, cpu)
        assert (job["id"], tell(api, job, "run", make_run())) == (expected, 201)
    assert claim(api, cpu) is None
    wait(61)
    assert claim(api, cpu)["id"] == for_any


def test_only_the_lease_holder_finishes_and_only_once(api, wait):
    slow, quick = announce(api), announce(api, "other/gpu0")
    api.post("/jobs", json={"suite": "gemm"})
    stale = claim(api, slow)
    wait(20)
    assert tell(api, stale, "heartbeat", {"done": 1, "total": 4}) == 204
    wait(20)
    assert claim(api, quick) is None
    assert api.get("/jobs/1").json()["progress"]["total"] == 4
    wait(20)
    fresh, run = claim(api, quick), make_run(make_result(status="wrong"))
    assert [tell(api, stale, "heartbeat", {}), tell(api, stale, "run", make_run())] == [409, 409]
    assert [tell(api, fresh, "run", document) for document in (run, run, make_run())] == [201, 200, 409]
    job = api.get("/jobs/1").json()
    assert (job["state"], job["attempts"], job["run_id"]) == ("done", 2, run["id"])
    assert "1 of 1" in job["message"]
    assert len(api.get("/runs").json()["items"]) == 1
    assert api.post("/jobs/1/cancel").status_code == 409


def test_retries_are_bounded(api, wait):
    worker = announce(api)
    api.post("/jobs", json={"suite": "gemm"})
    taken = []
    for _ in range(5):
        taken.append(bool(claim(api, worker)))
        wait(31)
    assert taken == [True, True, True, False, False]
    assert api.get("/jobs").json()["items"][0]["state"] == "failed"


def test_a_cancelled_job_takes_no_run(api):
    worker = announce(api)
    api.post("/jobs", json={"suite": "gemm"})
    job = claim(api, worker)
    assert api.post("/jobs/1/cancel").json()["state"] == "cancelled"
    assert [tell(api, job, "heartbeat", {}), tell(api, job, "run", make_run())] == [409, 409]


def test_a_job_names_neither_code_nor_a_path(api):
    announce(api)
    bad = [
        {"suite": "mine.py"},
        {"device": "A100"},
        *({"params": [p]} for p in ("n", "graph=/tmp/g.el", "graph=.env")),
    ]
    assert [api.post("/jobs", json={"suite": "gemm"} | fields).status_code for fields in bad] == [422] * 5
    assert api.post("/jobs", json={"suite": "gemm", "params": ["scale=.5", "graph=g.el"]}).status_code == 201
