import json
import sys

import pytest

from tests.regression.histories import Recorder, changed
from tests.support import make_result, make_run, warpboard
from warpboard.document import parse_run
from warpboard.gate import Narrowing, gate
from warpboard.params import parse_overrides


def written(path, *runs):
    path.write_text("".join(f"{json.dumps(run)}\n" for run in runs))
    return path


def test_files_need_no_server_and_the_exit_code_is_the_gate(tmp_path):
    base = written(tmp_path / "base.json", make_run(make_result(time=1.0)))
    slow = written(tmp_path / "slow.json", make_run(make_result(time=2.0)))
    other = written(tmp_path / "other.json", make_run(make_result("other")))
    shown = warpboard("compare", base, slow)
    assert (shown.returncode, shown.stdout.splitlines()[1]) == (0, "Failed: 1 slower")
    codes = [
        warpboard("compare", base, new, "--fail-on-regression").returncode for new in (base, slow, other)
    ]
    assert codes == [0, 1, 1]
    mistyped = warpboard("compare", base, "slwo.json")
    assert (mistyped.returncode, "no file is named slwo.json" in mistyped.stderr) == (2, True)


def test_files_runs_and_branches_mix(tmp_path, server):
    lab = Recorder(server.api)
    *_, last = lab.record(8)
    slow = lab.make({2: 1.5}, branch="topic")
    lab.post(slow)
    several = written(tmp_path / "new.jsonl", lab.make(), lab.make({2: 1.5}))
    one = written(tmp_path / "base.json", lab.make())
    for sides in (("branch:main", slow["id"]), (last, several), (one, "branch:topic")):
        assert changed(json.loads(warpboard("compare", *sides, "--format", "json").stdout)) == {2: "slower"}
    assert len(server.api.get("/runs").json()["items"]) == 9


def test_thresholds_are_set_listed_and_removed(server):
    assert warpboard("threshold", "gemm/a?b=2.5%", "5%").stdout.split() == ["*=5%", "gemm/a?b=2.5%"]
    assert warpboard("threshold", "--remove", "gemm/a?b").stdout.split() == ["*=5%"]


@pytest.mark.parametrize(
    ("first", "again", "status", "code"),
    [(1.3, 1, "ok", 0), (1.012, 1.05, "ok", 1), (1.012, 1, "wrong", 1)],
    ids=["a fluke", "unsure, then slower", "wrong the second time"],
)
def test_the_gate_decides_after_measuring_doubtful_cases_again(server, tmp_path, first, again, status, code):
    lab, asked = Recorder(server.api), []
    for factor in (0.994, 1.006) * 5:
        lab.post(make_run(make_result("doubtful", factor), make_result("steady", 1.0)))

    def measure_again(results):
        asked.append([result.benchmark for result in results])
        return parse_run(json.dumps(make_run(make_result("doubtful", float(again), status=status)))).results

    run = parse_run(json.dumps(make_run(make_result("doubtful", first * 1.005), make_result("steady", 1.0))))
    assert gate(run, "branch:main", measure_again, report=tmp_path / "report.md") == code
    assert asked == [["doubtful"]] * 2
    assert (tmp_path / "report.md").read_text().startswith("### Failed" if code else "### No regression")


def test_the_gate_misses_only_what_the_run_was_asked_for(server, tmp_path):
    cases = [
        make_result(benchmark, suite=suite, variant=variant, params={"n": n})
        for suite, benchmark in (("s", "a"), ("s", "b"), ("t", "a"))
        for variant in "xy"
        for n in (1, 2)
    ]
    Recorder(server.api).post(make_run(*cases))
    run, report = parse_run(json.dumps(make_run(cases[0]))), tmp_path / "report.md"

    def missing(narrowing):
        assert gate(run, "branch:main", list, report=report, narrowing=narrowing) == 0
        return report.read_text().partition("**Missing** ")[2].splitlines()

    assert missing(None)[0] == "(7)"
    assert missing(Narrowing(["a"], ["x"], {})) == ["(1)", "- `s/a x n=2`"]
    assert missing(Narrowing([], ["x"], parse_overrides(["n=1", "k=9"]))) == ["(1)", "- `s/b x n=1`"]


def test_a_base_that_is_mistyped_or_has_no_run_is_explained(server):
    Recorder(server.api).record()
    program = ("--", sys.executable, "-c", "print('name,ms'); print('measured,1')")
    mistyped = warpboard("exec", "--against", "main", *program)
    assert (mistyped.returncode, "measured" in mistyped.stderr) == (2, False)
    assert "did you mean branch:main?" in mistyped.stderr
    empty = warpboard("exec", "--against", "branch:other", *program)
    assert (empty.returncode, "The base has no earlier run" in empty.stderr) == (1, True)


def test_compare_reads_a_file_of_rules_and_tells_what_it_left_out(tmp_path):
    for name, text in {
        "a": "name,ms\nold,1\n",
        "b": "name,ms\nnew,2\nTotal,2\n",
        "rules": "old -> benchmark=new",
    }.items():
        (tmp_path / name).write_text(text)
    done = warpboard("compare", "a", "b", "--map", "rules", cwd=tmp_path)
    assert done.stdout.splitlines()[-1].startswith("slower: beyond the 8% floor")
    assert done.stderr == "note: b: left out line 3: a total of the rows above\n"


SUITE = """
import os, time
from warpboard import Suite

suite = Suite("naps")

@suite.benchmark(params={"n": [1, 2]})
def nap(bench, n):
    with open("processes", "a") as log:
        print(os.getpid(), file=log)
    bench.variant("sleep", lambda: time.sleep(float(os.environ["NAP"])), on="cpu")
"""
PROGRAM = """
import os
print(os.getpid(), file=open("processes", "a"))
print(f"name,time (s)\\nnap,{os.environ['NAP']}")
"""


@pytest.mark.parametrize(
    ("command", "source", "rest"),
    [("run", SUITE, ["naps.py", "--iterations", 5]), ("exec", PROGRAM, ["--", sys.executable, "naps.py"])],
    ids=["run", "exec"],
)
def test_against_measures_again_in_fresh_processes(server, tmp_path, monkeypatch, command, source, rest):
    (tmp_path / "naps.py").write_text(source)
    monkeypatch.setenv("NAP", "0.002")
    assert warpboard(command, "--branch", "main", *rest, cwd=tmp_path).returncode == 0
    monkeypatch.setenv("NAP", "0.1")
    gated = ("--branch", "topic", "--against", "branch:main", "--report", "report.md")
    gated += ("--param", "n=1") if command == "run" else ()
    done = warpboard(command, *gated, *rest, cwd=tmp_path)
    assert (done.returncode, "Failed: 1 slower" in done.stderr) == (1, True), done.stderr
    assert "missing" not in done.stderr
    assert "median of 3 processes" in (tmp_path / "report.md").read_text()
    assert len(set((tmp_path / "processes").read_text().split())) == 4
    assert len(server.api.get("/runs").json()["items"]) == 2


def test_a_long_table_keeps_every_change_and_counts_the_unchanged_rest(tmp_path):
    def run(slow):
        return make_run(*(make_result(f"k{n}", [2.0 if n == slow else 1.0] * 5) for n in range(206)))

    base, new = written(tmp_path / "base.json", run(None)), written(tmp_path / "new.json", run(205))
    lines = warpboard("compare", base, new).stdout.splitlines()
    assert any("k205" in line and "slower" in line for line in lines)
    assert lines[-1].startswith("And 5 more that are the same")
