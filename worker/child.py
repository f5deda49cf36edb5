"""The measuring process. It may crash or hang; its supervisor keeps the results."""

import gc
import os
import signal
import sys
from multiprocessing.connection import Connection

from warpboard.errors import InputError
from warpboard.params import format_params

from . import facts
from .catalog import plan
from .clocks import unlock
from .events import Ready, Refused, Restart, StepEnded
from .request import Request
from .rig import Rig
from .signals import STOP_SIGNALS, when_orphaned
from .step_runner import ContextLost, StepRunner


def _unlock_and_exit(request: Request, bus_id: str | None) -> None:
    """A parent that was killed outright could not unlock the clocks."""
    try:
        unlock(request, bus_id)
    finally:
        os._exit(1)


def _show_only(gpu: int) -> None:
    """Hide the other cards, so that the chosen one is device 0 to every library, thread and subprocess."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        os.environ.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")  # As nvidia-smi numbers them.
    cards = visible.split(",")[gpu : gpu + 1] if visible is not None else [str(gpu)]
    os.environ["CUDA_VISIBLE_DEVICES"] = "".join(cards)


def _serve(pipe: Connection, request: Request) -> None:
    _show_only(request.gpu)
    rig = Rig(request)
    if request.gpu and not rig.card:
        raise InputError(f"--gpu {request.gpu}: no such card ({rig.why_no_gpu}); they are numbered from 0")
    bus_id = rig.card.pci_bus_id if rig.card else None
    orphaned = when_orphaned(lambda: _unlock_and_exit(request, bus_id))
    gc.freeze()  # Later collections need not walk the libraries loaded so far.
    steps = plan(request)
    labels = [f"{step.benchmark.name} {format_params(step.params)}" for step in steps]
    found = facts.describe(rig.gpu, rig.sensors, request.machine)
    environment = found.environment | (rig.card.versions() if rig.card else {})
    try:
        pipe.send(Ready(found.devices, environment, labels, rig.why_no_gpu, bus_id))
        done: set[object] = set()
        while True:
            index, newly_done = pipe.recv()
            done.update(newly_done)
            StepRunner(rig, steps[index], done, pipe.send).run()
            rig.tidy()
            sys.stdout.flush()
            pipe.send(StepEnded(facts.library_versions()))
    except (EOFError, ConnectionError):
        orphaned.join()


def main(pipe: Connection, request: Request) -> None:
    """Announce the steps, then run each one that the supervisor asks for."""
    # Standard output may be carrying the run document, and signals are the supervisor's to handle.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    try:
        _serve(pipe, request)
    except InputError as error:
        pipe.send(Refused(str(error)))
    except ContextLost:
        pipe.send(Restart())
