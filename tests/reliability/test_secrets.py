"""What a worker sends holds nothing from its environment or its git remote."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import warpboard

SECRET = "s3cr3t-0f-the-w0rker"
VARIABLES = (
    "AWS_SECRET_ACCESS_KEY",
    "GITHUB_TOKEN",
    "CUDA_SECRET",
    "NVIDIA_API_KEY",
    "SLURM_JWT",
    "CI_JOB_TOKEN",
)
SUITE = """
from warpboard import Suite

suite = Suite("mine")

@suite.benchmark()
def fine(bench):
    bench.variant("sum", lambda: sum(range(9)), on="cpu")

@suite.benchmark()
def broken(bench):
    import os
    everything = dict(os.environ)
    bench.variant("raises", lambda: everything["absent"], on="cpu")
"""


@pytest.mark.parametrize(
    "command",
    [("run", "suite.py"), ("exec", "--cpu", "--", sys.executable, "-c", "print('name,time (ms)\\na,2')")],
    ids=["run", "exec"],
)
def test_results_carry_no_secret(tmp_path, server, command):
    folder, remote = tmp_path / "project", f"https://me:{SECRET}@git.invalid/project.git"
    folder.mkdir()
    (folder / "suite.py").write_text(SUITE)
    for step in (
        "init --quiet --initial-branch=main",
        f"remote add origin {remote}",
        "-c user.name=Test -c user.email=test@git.invalid commit --quiet --allow-empty --message=first",
    ):
        subprocess.run(["git", *step.split()], cwd=folder, check=True)
    environment = os.environ | dict.fromkeys(VARIABLES, SECRET)
    environment |= {"CI_REPOSITORY_URL": remote, "WARPBOARD_TOKEN": server.token}
    done = warpboard(command[0], "--server", server.url, *command[1:], cwd=folder, env=environment)
    (listed,) = server.api.get("/runs").json()["items"]
    run = server.api.get(f"/runs/{listed['id']}").json()
    assert run["source"]["branch"] == "main"
    assert run["results"][0]["status"] == "ok"
    stored = json.dumps(run) + server.api.get(f"/runs/{run['id']}/original").text
    for secret in (SECRET, "git.invalid", server.token):
        assert secret not in stored + done.stdout + done.stderr
