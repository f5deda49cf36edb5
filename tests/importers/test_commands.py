"""`warpboard import`, `exec` and `devices`, as processes."""

import json
import sys
from pathlib import Path

from tests.importers.samples import SAMPLES
from tests.support import Server, warpboard
from warpboard.document import Device
from warpboard.execution import Execution
from warpboard.importers import ImportOptions
from warpboard.worker.facts import Survey
from warpboard.worker.telemetry import Reading


def printing(text, code=0):
    return ("--", sys.executable, "-c", f"print({text!r}, end=''); raise SystemExit({code})")


def test_import_submits_what_it_can_and_devices_names_it(server, tmp_path):
    (tmp_path / "good.csv").write_text(SAMPLES["table"])
    (tmp_path / "bad.csv").write_text("kernel,elapsed\na,1\n")
    (tmp_path / "rules").write_text("copy -> benchmark=moved\n")
    done = warpboard("import", "bad.csv", "good.csv", "--map", "rules", cwd=tmp_path)
    assert done.returncode == 2
    assert "bad.csv: line 1" in done.stderr and "good.csv: table, 2 ok, on unknown" in done.stderr
    assert "Imported before" in warpboard("import", "good.csv", "--map", "rules", cwd=tmp_path).stderr
    assert warpboard("devices", "name", "1", "Card X").returncode == 0
    assert warpboard("devices", "alias", "Card X", "Card Y").returncode == 0
    assert "Card X means Card Y" in warpboard("devices").stdout
    assert (
        len(server.api.get("/results", params={"benchmark": "moved", "device": "Card Y"}).json()["items"])
        == 2
    )


def test_import_converts_without_a_server_and_overwrites_nothing_on_an_error(tmp_path):
    done = warpboard(
        "import", "-", "--out", "-", "--device", "A1", "--param", "k=1e3", input=SAMPLES["table"]
    )
    run = json.loads(done.stdout)
    assert (run["devices"]["gpu0"]["name"], run["results"][0]["params"]) == ("A1", {"n": 8, "k": 1000})
    kept = tmp_path / "kept.csv"
    kept.write_text(SAMPLES["table"])
    assert [warpboard("import", file, "--out", kept).returncode for file in (kept, "absent")] == [2, 2]
    assert kept.read_text() == SAMPLES["table"]


def test_exec_adds_this_machine_and_keeps_the_output(server):
    done = warpboard(
        "exec", "--commit", "abc", "--branch", "main", "--machine", "m1", *printing(SAMPLES["table"])
    )
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert SAMPLES["table"] in done.stderr
    (run,) = server.api.get("/runs").json()["items"]
    assert (run["source"]["commit"], run["devices"]["gpu0"]["machine"]) == ("abc", "m1")
    assert run["devices"]["gpu0"]["name"] != "unknown"
    assert server.api.get(f"/runs/{run['id']}/original").text == SAMPLES["table"]


def test_the_output_waits_with_its_run_while_the_server_is_away(home, tmp_path):
    write = f"open('my results.json', 'w').write({SAMPLES['gbench-json']!r})"
    done = warpboard("exec", "--results", "my results.json", "--", sys.executable, "-c", write, cwd=tmp_path)
    assert (done.returncode, "Not submitted" in done.stderr) == (0, True), done.stderr
    with Server(home) as server:
        assert "Sent 1 of 1" in warpboard("push").stdout
        (run,) = server.api.get("/runs").json()["items"]
        original = server.api.get(f"/runs/{run['id']}/original")
    assert original.text == SAMPLES["gbench-json"]
    assert "results.json" in original.headers["content-disposition"]
    assert not list((home / "spool").iterdir())


def test_exec_against_a_branch_measures_again_and_fails_on_a_regression(server):
    for ms in (10.0, 10.1, 9.9, 10.05, 9.95):
        query = {"branch": "main", "commit": f"c{ms}", "device": "Card X", "machine": "m1"}
        server.api.post("/imports", params=query, content=f"name,ms\nk,{ms}\n").raise_for_status()
    options = ("exec", "--against", "branch:main", "--branch", "work", "--machine", "m1", "--out", "-")
    same, slower = (warpboard(*options, *printing(f"GPU: Card X\nname,ms\nk,{ms}\n")) for ms in (10, 20))
    assert (same.returncode, slower.returncode) == (0, 1), slower.stderr
    assert slower.stderr.count("k,20") == 3


def test_exec_keeps_the_results_of_a_program_that_fails():
    done = warpboard("exec", "--out", "-", *printing(SAMPLES["nvbench-markdown"], code=3))
    run = json.loads(done.stdout)
    assert (done.returncode, run["environment"]["exit_code"], run["devices"]["gpu0"]["name"]) == (
        1,
        3,
        "Card X",
    )


def test_exec_loses_no_unreadable_output_and_takes_no_stale_file(tmp_path):
    done = warpboard("exec", "--out", "-", *printing("kernel,elapsed\na,1\n"))
    kept = Path(done.stderr.split("kept in ")[1].split(",")[0])
    assert (done.returncode, kept.read_text()) == (2, "kernel,elapsed\na,1\n")
    options = ("exec", "--out", "-", "--unit", "ms", "--results", kept)
    assert "did not write" in warpboard(*options, *printing("")).stderr
    assert warpboard(*options, "--", "touch", kept).returncode == 0
    assert "cannot run" in warpboard("exec", "--", tmp_path / "absent").stderr


class HotCard:
    def read(self):
        return Reading(sm_clock_mhz=900, throttles=frozenset(["thermal"]))

    def processes(self):
        return 0


def test_telemetry_and_identity_go_to_the_watched_card_alone():
    here = {"gpu0": Device(name="Card X", kind="gpu", machine="uuid"), "cpu": Device(name="Chip", kind="cpu")}
    state = "Run:  k [Device={}]\nPass: Cold: 1.0ms GPU, 1.1ms CPU, 9x\n"
    log = "## [0] `Card X`\n## [1] `Card X`\n" + state.format(0) + state.format(1)
    execution = Execution(
        list(printing(log)[1:]), ImportOptions(), None, 1, Survey(here, {}, HotCard()), None
    )
    (run,) = execution.run().runs
    other, watched = run.results
    assert [device.machine for device in run.devices.values()] == ["uuid/gpu0", "uuid"]
    assert (other.telemetry, watched.telemetry["sm_clock_mhz"], list(watched.flags)) == (
        None,
        900,
        ["throttled"],
    )
