import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support import WARPBOARD, wait_for

HEAD = """\
import os, signal, time
from pathlib import Path
import numpy as np
from warpboard import Suite
suite = Suite('mine')
HERE = Path(__file__).parent

@suite.benchmark(params={params}, baseline='good')
def double(bench, n):
    x = np.arange(1.0, n + 1)
    bench.expect(2 * x)
    bench.variant('good', lambda: 2 * x, on='cpu')
"""
# Notes each step, and hangs in the one for n = 3 the first time.
STALLING = """
    with (HERE / "steps").open("a") as steps:
        steps.write(str(n))
    if n == 3 and not (HERE / "stalled").exists():
        (HERE / "stalled").touch()
        time.sleep(60)
"""


@pytest.fixture
def fake_nvml(monkeypatch):
    """Commands find a V100 through NVML, and no card through CUDA."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("fake_nvml")), prepend=os.pathsep)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def suite_file(tmp_path):
    def write(body="", params='{"n": [4]}'):
        path = tmp_path / "mine.py"
        path.write_text(HEAD.format(params=params) + textwrap.indent(textwrap.dedent(body), "    "))
        return path

    return write


@pytest.fixture
def stalled_run(suite_file, tmp_path, monkeypatch):
    """Starts `warpboard run` in a session of its own, and returns once it hangs with two results saved."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(*arguments):
        command = [*WARPBOARD, "run", suite_file(STALLING, '{"n": [1, 2, 3, 4]}'), *arguments]
        started.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True))
        wait_for(lambda: (tmp_path / "stalled").exists() or started[-1].poll() is not None)
        assert started[-1].poll() is None, started[-1].stderr.read()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
