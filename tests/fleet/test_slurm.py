"""`run --slurm` against a one-node cluster of its own."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack

import pytest

from tests.support import free_port, make_result, make_run, measured, missing, wait_for, warpboard
from warpboard.document import Run
from warpboard.worker.slurm import gather

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=lab Nodes={host} Default=YES State=UP
"""


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    if not all(map(shutil.which, ("slurmctld", "slurmd", "munged", "sbatch"))):
        missing("Slurm is not installed")
    folder, host = tmp_path / "slurm", socket.gethostname().partition(".")[0]
    folder.mkdir()
    ports = (free_port(), free_port())
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(folder=folder, host=host, user=getpass.getuser(), ports=ports)
    )
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    (folder / "munge.key").write_bytes(os.urandom(64))
    (folder / "munge.key").chmod(0o600)
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    munged = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
    with ExitStack() as stack:
        for command in (munged, ["slurmctld", "-D"], ["slurmd", "-D"]):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
            wait_for((folder / "munge.socket").exists)
        wait_for(
            lambda: "idle\n" in subprocess.run(["sinfo", "-ho", "%t"], capture_output=True, text=True).stdout
        )
        yield


def test_a_sweep_comes_back_as_one_run(slurm):
    sweep = ("primitives", "--benchmark=sum", "--variant=cpu", "--param=n=1,10,100", "--slurm", "--shards=2")
    run = measured(*sweep, "--sbatch", "gpus=", "--branch", "main")
    assert sorted(result["params"]["n"] for result in run["results"]) == [1, 10, 100]
    assert [device["machine"] for device in run["devices"].values()] == ["slurm/test/lab"]
    assert run["source"]["branch"] == "main"
    refused = warpboard("run", *sweep, "--sbatch", "partition=none", "--out", "-")
    assert (refused.returncode, "sbatch refused" in refused.stderr) == (2, True)
    failed = warpboard("run", *sweep, "--sbatch", "gpus=", "--param", "size=1", "--out", "-")
    assert (failed.returncode, "failed: no param is named 'size'" in failed.stderr) == (2, True)


def test_shards_on_different_models_keep_their_devices():
    shards = [
        Run.model_validate(make_run(make_result(params={"n": n}), devices={"gpu0": {"name": name}}))
        for n, name in enumerate(["V100", "H100", "V100"])
    ]
    run = gather(shards)
    assert len(run.devices) == 2
    assert [run.devices[result.device].name for result in run.results] == ["V100", "H100", "V100"]
