"""`warpboard run --slurm`: a sweep as a job array, gathered into one run."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from warpboard import home
from warpboard.client import pauses
from warpboard.devices import model_of
from warpboard.document import Device, Result, Run
from warpboard.errors import InputError

from .events import result_key
from .request import Order, Request
from .supervisor import Supervisor

USUAL_OPTIONS = {"gpus": "1", "time": "60"}
LONGEST_POLL_SECONDS = 5
# How long a network file system may take to show a file that a node has written.
SHARED_FILE_DELAY_SECONDS = 60


def measure_shard(request: Request) -> Run | InputError:
    """Runs on a node. Nodes of one partition share a history, since the next sweep lands on others."""
    partition = f"slurm/{os.environ.get('SLURM_CLUSTER_NAME')}/{os.environ.get('SLURM_JOB_PARTITION')}"
    try:
        with Supervisor(replace(request, machine=request.machine or partition)) as supervisor:
            for _ in supervisor.measure():
                pass
    except InputError as refusal:  # Raised, it would come back as a traceback.
        return refusal
    return supervisor.document(None, None)


def gather(shards: Sequence[Run]) -> Run:
    """One run, with one entry of `devices` for each distinct device."""
    devices: dict[str, Device] = {}
    results: dict[object, Result] = {}
    for shard in shards:
        labels = {}
        for own_label, device in shard.devices.items():
            same = (label for label, known in devices.items() if _identity(known) == _identity(device))
            labels[own_label] = next(
                same, f"{own_label}.{len(devices)}" if own_label in devices else own_label
            )
            devices.setdefault(labels[own_label], device)
        for result in shard.results:
            info = (result.info or {}) | {"node": shard.host}
            moved = result.model_copy(update={"device": labels[result.device], "info": info})
            results.setdefault(result_key(moved), moved)
    ordered = sorted(results.values(), key=lambda result: (result.suite, result.benchmark))
    environment = {name: value for shard in shards for name, value in (shard.environment or {}).items()}
    return shards[0].model_copy(update={"devices": devices, "results": ordered, "environment": environment})


def _identity(device: Device) -> object:
    return (model_of(device), device.machine)


def _sbatch_options(assignments: Sequence[str]) -> dict[str, str | bool]:
    """`name=value`, `name` for a flag, or `name=` to leave out a usual one."""
    pairs = (assignment.removeprefix("--").partition("=") for assignment in assignments)
    given: dict[str, str | bool] = {name: value if equals else True for name, equals, value in pairs}
    usual = {name: value for name, value in USUAL_OPTIONS.items() if name != "gpus" or "gres" not in given}
    return {name: value for name, value in (usual | given).items() if value}


def _wait_for(array: str, outputs: Sequence[Path]) -> None:
    """Asks squeue: submitit asks sacct, and on a cluster without accounting waits for a dead job for ever."""
    left_at, waits = None, pauses()
    try:
        while not all(path.exists() for path in outputs):
            queue = subprocess.run(["squeue", "--noheader", "--jobs", array], capture_output=True, text=True)
            gone = not queue.stdout and (queue.returncode == 0 or "Invalid job id" in queue.stderr)
            left_at = (left_at or time.monotonic()) if gone else None
            if left_at and time.monotonic() - left_at > SHARED_FILE_DELAY_SECONDS:
                return
            time.sleep(min(next(waits), LONGEST_POLL_SECONDS))
    except KeyboardInterrupt:
        subprocess.run(["scancel", array], check=False)


def _outcome(job: Any) -> Run | None:
    returned = job.paths.result_pickle.exists() and not job.exception()
    outcome = job.result() if returned else f"see {job.paths.stderr}"
    if isinstance(outcome, Run):
        return outcome
    print(f"Shard {job.job_id} failed: {outcome}", file=sys.stderr)
    return None


def measure_on_slurm(order: Order, shards: int, sbatch: Sequence[str]) -> tuple[Run, bool]:
    """The gathered run, and whether every shard came back."""
    try:
        import submitit
    except ImportError:
        raise InputError("--slurm needs the `slurm` extra: pip install '.[slurm]'") from None
    if not shutil.which("sbatch"):
        raise InputError("--slurm needs sbatch on the PATH")
    folder = home.data_folder() / "slurm" / str(uuid.uuid4())
    executor, options = submitit.SlurmExecutor(folder, max_num_timeout=0), _sbatch_options(sbatch)
    executor.update_parameters(
        job_name="warpboard", time=options.pop("time", None), additional_parameters=options
    )
    try:
        jobs = executor.map_array(
            measure_shard, [replace(order.request, shard=(index, shards)) for index in range(shards)]
        )
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"sbatch refused the job: {error}") from None
    array = jobs[0].job_id.partition("_")[0]
    print(f"Waiting for Slurm job {array}; its logs are in {folder}", file=sys.stderr)
    _wait_for(array, [job.paths.result_pickle for job in jobs])
    finished = [shard for job in jobs if (shard := _outcome(job))]
    if not any(shard.results for shard in finished):
        raise InputError(f"no shard measured anything; see {folder}")
    complete = len(finished) == shards
    if complete:
        shutil.rmtree(folder, ignore_errors=True)
    return gather(finished).model_copy(update={"source": order.source, "tags": order.tags}), complete
