"""Processes and documents that many tests need."""

import json
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
import time
import uuid
import venv
from pathlib import Path

import httpx
import pytest

from warpboard.client import LIMITS

ROOT = Path(__file__).parent.parent
LONG_TESTS = bool(os.environ.get("WARPBOARD_LONG_TESTS"))
ADMIN_TOKEN = "admin-token-for-tests"
WARPBOARD = (sys.executable, "-m", "warpboard")


def missing(reason):
    """Skip for want of a program, except in CI, which must have them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def warpboard(*arguments, command=WARPBOARD, **options):
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True, **options)


def measured(*arguments, expect=0, **options):
    """The document that `warpboard run` writes."""
    done = warpboard("run", *arguments, "--out", "-", **options)
    assert done.returncode == expect, done.stderr
    return json.loads(done.stdout)


def make_result(benchmark="copy", time=1e-3, **fields):
    metric = {"unit": "s", "samples" if isinstance(time, list) else "value": time}
    return {"benchmark": benchmark, "device": "gpu0", "metrics": {"time": metric}} | fields


def make_run(*results, **fields):
    devices = {"gpu0": {"name": "Test GPU", "kind": "gpu"}}
    return {
        "format": 1,
        "id": str(uuid.uuid4()),
        "devices": devices,
        "results": list(results or [make_result()]),
    } | fields


class Server:
    """`warpboard serve` on a free port. `api` is an admin's client whose paths start after /api/v1."""

    def __init__(self, home, *arguments, command=WARPBOARD, **options):
        self.process = subprocess.Popen(
            [*command, "serve", "--port", "0", *map(str, arguments)],
            env=os.environ | {"WARPBOARD_HOME": str(home)},
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )
        self.url = self.process.stdout.readline().split()[-1]
        self.link = self.process.stdout.readline().split()[-1]
        self.token = (home / "admin-token").read_text().strip()
        headers = {"Authorization": f"Bearer {self.token}"}
        self.api = httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=60, limits=LIMITS, trust_env=False
        )

    def sign_in(self, page):
        page.goto(self.url + self.api.post("/signin-links").json()["path"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.close()
        self.process.terminate()
        self.process.communicate()


class Postgres:
    """A cluster of its own, reached through a socket in a temporary folder."""

    def __enter__(self):
        pytest.importorskip("psycopg")
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        if not installed[-1]:
            missing("PostgreSQL is not installed")
        self._programs = Path(installed[-1]).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="warpboard-pg-"))
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )
        self.control("start")
        return self

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, action, mode="fast"):
        options = f"-c listen_addresses='' -k {self.folder}"
        self._run(
            "pg_ctl", "--wait", "--log", self.folder / "log", "--mode", mode, "--options", options, action
        )

    def execute(self, statement):
        import psycopg

        with psycopg.connect(host=str(self.folder), user="postgres", autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self, name, options=""):
        self.execute(f"CREATE DATABASE {name} {options}")
        return f"postgresql://postgres@/{name}?host={self.folder}"

    def __exit__(self, *_):
        self.control("stop", "immediate")
        shutil.rmtree(self.folder)


def submit(api, *results, **fields):
    run = make_run(*results, **fields)
    assert api.post("/runs", json=run).status_code == 201
    return run["id"]


def wait_for(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


def scaled(quick, long):
    """A size for a stress test: the long one when WARPBOARD_LONG_TESTS is set."""
    return long if LONG_TESTS else quick


def borrowing_environment(folder):
    """A new virtual environment that sees this one's dependencies, and its site-packages folder.

    A plain path in a .pth file does not run the editable install's own .pth file.
    """
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    return packages


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
