import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support import Server, scaled, wait_for, warpboard

NAP = {"suite": "nap", "params": ["seconds=0.2"]}


def jobs(server, *states):
    found = server.api.get("/jobs", params={"limit": 1000}).json()["items"]
    return [job for job in found if job["state"] in states]


def test_a_worker_measures_stops_when_cancelled_and_hands_back_when_stopped(server, start_worker):
    worker = start_worker(server, "node")
    wait_for(lambda: server.api.get("/workers").json()["items"])
    warpboard("job", "submit", "nap", "--param", "seconds=1000", check=True)
    wait_for(lambda: [job for job in jobs(server, "running") if (job["progress"] or {}).get("step")])
    warpboard("job", "cancel", 1, check=True)
    done = warpboard("job", "submit", "nap", "--wait", check=True)
    (run,) = server.api.get("/runs").json()["items"]
    assert done.stderr.splitlines() == ["Waiting for job 2.", f"Charts: {server.url}/runs/{run['id']}"]
    assert (run["tags"], run["counts"]) == ({"job": 2}, {"ok": 1})
    failed = warpboard("job", "submit", "nap", "--param", "minutes=1", "--wait")
    assert (failed.returncode, "no param is named 'minutes'" in failed.stdout) == (1, True)
    warpboard("job", "submit", "nap", "--param", "seconds=1000", check=True)
    wait_for(lambda: [job for job in jobs(server, "running") if job["progress"]])
    worker.terminate()
    assert worker.wait(30) == 0
    assert "its worker was stopped" in warpboard("job", "list").stdout
    assert [job["id"] for job in jobs(server, "queued")] == [4]


@pytest.mark.timeout(1800)
def test_every_job_ends_with_one_run_while_workers_and_a_server_are_killed(postgres, tmp_path, start_worker):
    worker_count, job_count, kills, lease = scaled((4, 12, 2, 8), (20, 200, 10, 20))
    url = postgres.create_database("fleet")
    with ExitStack() as stack:

        def serve(number, *arguments):
            return stack.enter_context(Server(tmp_path / f"server{number}", "--db", url, *arguments))

        # At once, so that both try to migrate.
        steady, victim = servers = list(ThreadPoolExecutor().map(serve, range(2)))

        def start(number):
            return start_worker(servers[number % 2], f"node{number}", "--lease", lease)

        workers = [start(number) for number in range(worker_count)]
        wait_for(lambda: len(steady.api.get("/workers").json()["items"]) == worker_count, 600)
        for kill in range(kills):
            batch = [
                steady.api.post("/jobs", json=NAP).json()["items"][0]["id"] for _ in range(job_count // kills)
            ]
            busy = wait_for(
                lambda ids=batch: [job for job in jobs(steady, "running") if job["id"] in ids], 600
            )
            number = int(busy[0]["worker"].partition("/")[0].removeprefix("node"))
            os.killpg(workers[number].pid, signal.SIGKILL)
            workers[number] = start(number)
            if kill == kills // 2:
                victim.process.kill()
                victim.process.wait()
                serve(1, "--port", victim.url.rpartition(":")[2])
        wait_for(lambda: not jobs(steady, "queued", "running"), 900)
        done = jobs(steady, "done")
        runs = steady.api.get("/runs", params={"limit": 1000}).json()["items"]
    assert len(done) == job_count
    assert sorted((run["tags"]["job"], run["id"]) for run in runs) == sorted(
        (job["id"], job["run_id"]) for job in done
    )
    assert any(job["attempts"] > 1 for job in done)
