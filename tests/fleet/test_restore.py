from tests.support import wait_for, warpboard
from warpboard.app.database import Database


def test_a_worker_carries_on_after_its_server_is_restored(server, start_worker, tmp_path):
    def workers():
        return server.api.get("/workers").json()["items"]

    other = Database(str(tmp_path / "other.db"))
    other.migrate()
    other.close()
    assert warpboard("export", tmp_path / "archive", "--db", other.file).returncode == 0
    start_worker(server, "node")
    (before,) = wait_for(workers)
    assert warpboard("restore", tmp_path / "archive").returncode == 0
    assert [worker["id"] for worker in wait_for(workers)] == [before["id"]]
    (job,) = server.api.post("/jobs", json={"suite": "nap"}).json()["items"]
    wait_for(lambda: server.api.get(f"/jobs/{job['id']}").json()["state"] == "done")
