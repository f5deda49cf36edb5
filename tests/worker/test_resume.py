import json
import os
import signal

import pytest

from tests.support import warpboard


def sizes(document):
    return [result["params"]["n"] for result in document["results"]]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_results_and_resume_goes_on(stalled_run, tmp_path, number):
    process = stalled_run("--out", "run.jsonl", "--param", "n=1,2,3,4", "--tag", "a=b")
    os.killpg(process.pid, number)
    assert "--resume" in process.communicate()[1]
    assert process.returncode == 128 + number
    partial = json.loads((tmp_path / "run.jsonl").read_text())
    assert sizes(partial) == [1, 2]

    assert warpboard("run", "--resume").returncode == 0
    whole = json.loads((tmp_path / "run.jsonl").read_text())
    assert (sizes(whole), whole["tags"], whole["results"][:2]) == (
        [1, 2, 3, 4],
        {"a": "b"},
        partial["results"],
    )
    assert (tmp_path / "steps").read_text() == "12334"


def test_a_killed_run_resumes_from_a_torn_journal(stalled_run, tmp_path, home):
    process = stalled_run("--out", "-")
    (journal,) = (home / "unfinished").iterdir()
    assert "no unfinished run" in warpboard("run", "--resume").stderr, "it is still running"
    process.kill()
    process.communicate()  # Ends only once the orphaned child has too.
    with journal.open("a") as file:
        file.write('{"result": {"bench')

    assert "no unfinished run" in warpboard("run", tmp_path / "mine.py", "--cache", "hot", "--resume").stderr
    done = warpboard("run", tmp_path / "mine.py", "--resume")
    assert sizes(json.loads(done.stdout)) == [1, 2, 3, 4]
    assert not journal.exists()


def test_on_the_server_the_whole_run_replaces_its_first_part(server, stalled_run):
    def counts():
        return [run["counts"] for run in server.api.get("/runs").json()["items"]]

    process = stalled_run()
    process.terminate()
    process.communicate()
    assert counts() == [{"ok": 2}]
    assert warpboard("run", "--resume").returncode == 0
    assert counts() == [{"ok": 4}]


def test_a_run_is_not_resumed_at_another_commit(stalled_run, monkeypatch):
    monkeypatch.setenv("GITHUB_SHA", "abc123")
    process = stalled_run("--out", "run.jsonl")
    process.terminate()
    process.communicate()
    monkeypatch.setenv("GITHUB_SHA", "def456")
    done = warpboard("run", "--resume")
    assert (done.returncode, "began at commit abc123" in done.stderr) == (2, True)


def test_a_first_part_that_is_still_in_the_spool_is_not_sent_twice(stalled_run, home):
    process = stalled_run()
    process.terminate()
    process.communicate()
    assert warpboard("run", "--resume").returncode == 0
    parts = [sizes(json.loads(path.read_text())) for path in (home / "spool").glob("*.json")]
    assert sorted(parts) == [[1, 2], [3, 4]]
