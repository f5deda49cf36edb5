"""The measuring process. It may crash or hang; its supervisor keeps the results."""

import os
import signal
import sys
import threading
from multiprocessing import parent_process
from multiprocessing.connection import Connection

from warpboard.errors import InputError
from warpboard.params import format_params

from . import facts
from .catalog import plan
from .events import Ready, Refused, Restart, StepEnded
from .request import Request
from .rig import Rig
from .step_runner import ContextLost, run_step


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def main(pipe: Connection, request: Request) -> None:
    """Announce the steps, then run each one that the supervisor asks for."""
    # Standard output may be carrying the run document, and Ctrl-C is the supervisor's to handle.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        rig = Rig(request)
        steps = plan(request)
        labels = [f"{step.benchmark.name} {format_params(step.params)}" for step in steps]
        found = facts.describe(rig.gpu, None, request.machine)
        pipe.send(Ready(found.devices, found.environment, labels, rig.why_no_gpu))
        while True:
            index, done = pipe.recv()
            run_step(rig, steps[index], done, pipe.send)
            sys.stdout.flush()
            pipe.send(StepEnded(facts.library_versions()))
    except InputError as error:
        pipe.send(Refused(str(error)))
    except ContextLost:
        pipe.send(Restart())
