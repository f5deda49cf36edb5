"""Runs each line of the manual's `sh` blocks, the README's table of commands, and its Python blocks.

A page's commands run in order, beside a server with the examples, in a folder with the files that they name.
Each must exit with 0. It runs as written, apart from its placeholders, unless a row of STAND_INS matches it.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.importers.samples import SAMPLES
from tests.manual import PAGES, README, blocks, lines, spans
from tests.support import ROOT, Server, make_run, measured, missing, wait_for, warpboard

# What a test cannot run, and what runs in its place. The first row that matches counts.
STAND_INS = {
    # It needs a GPU, a cluster or a long time: resolve its suites, benchmarks, variants and params.
    r"warpboard run \w+ .*(--preset full|[hs]gemm|n=1e8|--slurm).*": r"\g<0> --dry-run",
    # It imports CuPy: load it that far. tests/worker/test_on_gpu.py measures it.
    r"warpboard run docs/examples/my_hgemm.py": r"\g<0> --dry-run || (\g<0> |& grep 'needs a GPU and CuPy')",
    # It needs a GPU's results: take the examples'.
    r"warpboard plan .*gpu.*": r"\g<0> --param graph=kronecker",
    # No V100 is there to take the job: queue it.
    r"(warpboard job submit .*) --wait": r"\1",
    # There is no Docker engine: run the inner command here, or have Compose parse its options.
    r"docker compose exec .*(warpboard restore .*)": r"WARPBOARD_HOME=empty \1",
    r"docker compose exec .*(warpboard .*)": r"\1",
    r"(.*)docker compose (.*)": r"\1docker-compose \2 --help",
    # It changes the machine or reaches another: check the shell's syntax. test_docs.py checks pip's extras.
    r".*\b(pip|docker|systemctl|sudo|ssh) .*": r"bash -n <<'END'\n\g<0>\nEND",
    r"make (.*)": r"make -C $ROOT --dry-run \1",
    # It takes many minutes: find the tests, or load the benchmark and find its options.
    r".*\bpytest .*": r"cd $ROOT && \g<0> --collect-only --quiet",
    r"(python (-m )?benchmarks\S+)(.*)": r"cd $ROOT && help=$(\1 --help) && for word in \3; do "
    r'[[ $word != --* || $help == *"$word"* ]] || exit 1; done',
}
# These run until they are stopped, which is once they have printed this.
READY = {"warpboard serve": "Sign in: ", "warpboard worker": '"event": "ready"'}
NEEDED_PROGRAMS = {"curl", "docker-compose", "make"}

FILES = {
    **dict.fromkeys(["results.json", "nvbench.json"], SAMPLES["nvbench-json"]),
    **dict.fromkeys(["before.json", "after.json", "a.json", "b.json"], SAMPLES["gbench-json"]),
    **dict.fromkeys(["run.json", "results.jsonl", "copied-spool/run.json"], json.dumps(make_run())),
    "old.txt": SAMPLES["gbench-console"],
    "spmv.csv": "kernel,rows,time\ncsr,1000,0.5\nell,1000,0.4\n",
    "roads.gr": "p sp 3 4\na 1 2 5\na 2 1 5\na 2 3 7\na 3 2 7\n",
    "build/bench": "#!/bin/sh\ncat before.json\n",
    "my_suite.py": (ROOT / "docs/examples/norm.py").read_text(),
}


def commands_of(page):
    text = page.read_text()
    found = lines(blocks(text, "sh"))
    if page == README:
        table = "\n".join(line for line in text.splitlines() if line.startswith("|"))
        found += [span for span in spans(table) if span.startswith("warpboard ") and span != "warpboard run"]
    return found


def stand_in(command):
    matches = ((re.fullmatch(pattern, command), instead) for pattern, instead in STAND_INS.items())
    return next((match.expand(instead) for match, instead in matches if match), command)


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "build/bench").chmod(0o755)
    np.save(folder / "scan.npy", np.random.default_rng(0).random((1000, 3), np.float32))
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples")
    (folder / ".venv/bin").mkdir(parents=True)
    (folder / ".venv/bin/warpboard").symlink_to(Path(sys.executable).with_name("warpboard"))


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A data folder to copy, and the ids in it that take the place of the manual's."""
    home = tmp_path_factory.mktemp("prepared")
    # So slow a `main` that no noise can fail the gate.
    main = measured("gemm", "--iterations", 1, env=os.environ | {"WARPBOARD_HOME": str(home)})
    main["source"] = {"branch": "main"}
    for result in main["results"]:
        result["metrics"]["time"] = {"unit": "s", "value": 100}
    change = make_run(devices={"gpu0": {"name": "unknown"}}, source={"branch": "change"})
    v100 = {"name": "lab/gpu0", "device": {"name": "Tesla V100"}, "lease_seconds": 60}
    with Server(home, "--examples") as server:

        def post(path, body):
            return server.api.post(path, json=body).raise_for_status().json()

        post("/runs", main)
        post("/runs", change)
        post("/workers", v100 | {"suites": ["gemm", "primitives"]})
        (job,) = post("/jobs", {"suite": "gemm", "device": "V100"})["items"]
        token = post("/tokens", {"name": "spare", "scope": "read"})
        devices = server.api.get("/devices").json()["items"]
        (unnamed,) = (one for one in devices if one["name"] == "unknown" and not one["example"])
        return home, {
            "RUN_ID": change["id"],
            "job cancel 7": f"job cancel {job['id']}",
            "token revoke 4": f"token revoke {token['id']}",
            "devices name 7": f"devices name {unnamed['id']}",
        }


def run(command, folder):
    """The exit code and the output."""
    assert not re.search(r"\w://(?!127\.0\.0\.1:|postgres@/)", command), "give its address a placeholder"
    if absent := [name for name in NEEDED_PROGRAMS.intersection(command.split()) if not shutil.which(name)]:
        missing(f"{absent[0]} is not on the PATH")
    ready = next((text for start, text in READY.items() if start in command), None)
    script, log = f"exec {command}" if ready else command, folder / "output.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            ["bash", "-c", script], cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        if ready:
            wait_for(lambda: ready in log.read_text() or process.poll() is not None)
            process.terminate()
        return process.wait(), log.read_text()
    finally:
        process.kill()


@pytest.fixture(autouse=True)
def shell(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("ROOT", str(ROOT))
    # Thread pools spin while other tests hold the cores.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_run(page, prepared, home, tmp_path, monkeypatch, request):
    template, ids = prepared
    shutil.copytree(template, home)
    write_files(folder := tmp_path / "work")
    monkeypatch.setenv("GITHUB_REF_NAME", "change")
    with Server(home) as server:
        placeholders = ids | {
            "$WARPBOARD_SERVER": server.url,
            "https://bench.example.org": server.url,
            "$WARPBOARD_TOKEN": server.token,
            "warpboard serve": "warpboard serve --port 0",
            "--host 0.0.0.0": "--host 127.0.0.1",
        }
        if (database := "postgresql://user@host/name") in page.read_text():
            placeholders[database] = request.getfixturevalue("postgres").create_database(f"doc_{page.stem}")
        failures = []
        for written in commands_of(page):
            command = stand_in(written)
            for placeholder, value in placeholders.items():
                command = command.replace(placeholder, value)
            code, output = run(command, folder)
            if code:
                failures.append(f"$ {written}\n{output[-2000:]}exit code {code}")
    assert not failures, "\n\n".join(failures)


def test_every_stand_in_is_needed():
    commands = [command for page in PAGES for command in commands_of(page)]
    assert [row for row in STAND_INS if not any(re.fullmatch(row, command) for command in commands)] == []


@pytest.mark.parametrize(
    "command",
    [
        "warpboard run gemm --preset full --variant cubals",
        "warpboard run gemm --benchmark hgemm --param size=1",
        "warpboard run docs/examples/my_hgemm.py",  # This folder lacks the file.
        "make tset",
        "python -m benchmarks.speed --no-such-option",
    ],
)
def test_a_stand_in_fails_on_a_mistake(command, tmp_path):
    assert stand_in(command) != command
    assert run(stand_in(command), tmp_path)[0] in (1, 2)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.name}-{number}", marks=[pytest.mark.gpu] if "cupy" in code else [])
        for page in PAGES
        for number, code in enumerate(blocks(page.read_text(), "python"))
    ],
)
def test_the_python_runs(code, tmp_path):
    (path := tmp_path / "example.py").write_text(code)
    if re.search(r"^@(suite\.benchmark|extend)\(", code, re.MULTILINE):
        assert {result["status"] for result in measured(path)["results"]} == {"ok"}
    else:
        done = warpboard(path, command=[sys.executable])
        assert done.returncode == 0, done.stderr
