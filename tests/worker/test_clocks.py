"""Only ever against the fake NVML, with the real cards hidden."""

import signal

import pytest

from tests.support import warpboard

LOCKED = ["SetGpu 1380 1380", "SetMemory 877 877"]
RESTORED = ["ResetGpu", "ResetMemory"]


@pytest.fixture(autouse=True)
def changes(fake_nvml, tmp_path, monkeypatch):
    log = tmp_path / "nvml.log"
    log.touch()
    monkeypatch.setenv("FAKE_NVML_LOG", str(log))
    return lambda: log.read_text().splitlines()


@pytest.mark.parametrize(("body", "code"), [("", 0), ("bench.size('n', least=99)", 2)])
def test_clocks_are_restored_on_exit_and_on_error(suite_file, changes, body, code):
    done = warpboard("run", suite_file(body), "--lock-clocks", "1380", "--out", "-")
    assert (done.returncode, changes()) == (code, ["SetGpu 1380 1380", "ResetGpu"])


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_clocks_are_restored_on_a_signal(stalled_run, changes, number):
    process = stalled_run("--lock-clocks", "1380,877", "--out", "run.jsonl")
    assert changes() == LOCKED
    process.send_signal(number)
    process.communicate()
    assert sorted(changes()[2:]) == RESTORED


def test_a_half_made_lock_is_undone(suite_file, changes, monkeypatch):
    monkeypatch.setenv("FAKE_NVML_REFUSES", "nvmlDeviceSetMemoryLockedClocks")
    done = warpboard("run", suite_file(), "--lock-clocks", "1380,877", "--out", "-")
    assert (done.returncode, changes()[0], changes()[-1]) == (2, LOCKED[0], "ResetGpu")


def test_nothing_changes_unless_a_supported_clock_is_asked_for(suite_file, changes):
    assert warpboard("run", suite_file(), "--out", "-").returncode == 0
    refused = warpboard("run", suite_file(), "--lock-clocks", "1400", "--out", "-")
    assert "the nearest is 1380" in refused.stderr
    assert changes() == []
