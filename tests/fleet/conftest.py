import os
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.support import WARPBOARD

SUITE = """
import time
from warpboard import Suite

suite = Suite("nap")

@suite.benchmark(params={"seconds": [0.01]})
def nap(bench, seconds):
    bench.variant("sleep", lambda: time.sleep(seconds), on="cpu")
"""


@pytest.fixture
def start_worker(tmp_path):
    """Starts `warpboard worker` processes that have a suite named `nap` installed."""
    package = tmp_path / "site"
    (package / "nap-1.dist-info").mkdir(parents=True)
    (package / "nap.py").write_text(SUITE)
    (package / "nap-1.dist-info/METADATA").write_text("Name: nap\nVersion: 1\n")
    (package / "nap-1.dist-info/entry_points.txt").write_text("[warpboard.suites]\nnap = nap:suite\n")
    started = []

    def start(server, name, *arguments):
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(package), os.environ.get("PYTHONPATH")])),
            "WARPBOARD_HOME": str(tmp_path / name),
            "WARPBOARD_TOKEN": server.token,
        }
        command = [*WARPBOARD, "worker", "--server", server.url, "--machine", name, *map(str, arguments)]
        started.append(
            subprocess.Popen(command, env=os.environ | variables, cwd=tmp_path, start_new_session=True)
        )
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
