"""An installed Warpboard does the main job with no checkout in sight."""

import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT, Server, borrowing_environment, warpboard


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def repository(tmp_path):
    """A git repository of the working tree, uncommitted changes included."""
    copy = tmp_path / "repository"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "all", cwd=copy)
    return copy


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_main_job_runs_from_an_install(way, repository, tmp_path, home):
    environment = tmp_path / "environment"
    packages, python = borrowing_environment(environment), environment / "bin/python"
    source = f"git+file://{repository}"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    alone = ("--no-deps", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *alone, source, cwd=tmp_path)
    shutil.rmtree(repository)
    installed = packages / "warpboard"
    for folder in ("app", "frontend", "kernels", "migrations", "worker"):
        wanted = {
            path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.*") if "__pycache__" not in path.parts
        }
        assert [path for path in wanted if not (installed / path).exists()] == []
    outside = {"command": [environment / "bin/warpboard"], "cwd": tmp_path}
    with Server(home, "--examples", **outside) as server:
        done = warpboard("run", "primitives", "--benchmark", "sum", "--variant", "cpu", **outside)
        assert done.returncode == 0, done.stderr
        found = server.api.get("/results", params={"benchmark": "sum"}).json()["items"]
        assert {item["example"] for item in found} == {True, False}
        for path in ("/runs", "/static/style.css", "/openapi.json"):
            assert server.api.get(server.url + path).status_code == 200


def test_make_completes_a_half_made_environment(tmp_path):
    venv.create(tmp_path, with_pip=False)
    assert f"-m venv {tmp_path}" in run("make", "--dry-run", "run", f"VENV={tmp_path}", cwd=ROOT)
