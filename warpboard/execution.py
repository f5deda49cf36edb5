"""Runs another program's benchmark here, and adds what only this machine knows to its results."""

import shlex
import socket
import subprocess
import sys
import uuid
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from . import home
from .devices import model_of
from .document import Device, Run, Source
from .errors import InputError
from .importers import ImportOptions, Upload, import_upload
from .limits import MAX_TEXT_LENGTH
from .parts import load


class Outcome(NamedTuple):
    runs: list[Run]
    output: Upload
    exit_code: int


def _relay(command: list[str]) -> tuple[bytes, int]:
    """The program's output goes to standard error as it comes, since ours may be a run document."""
    try:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0)
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
    kept = bytearray()
    with process:
        while process.stdout and (chunk := process.stdout.read(2**16)):
            kept += chunk
            sys.stderr.buffer.write(chunk)
            sys.stderr.buffer.flush()
    return bytes(kept), process.returncode


def _changed_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _local(devices: dict[str, Device], here: dict[str, Device], gpu: int) -> dict[str, Device]:
    """This machine's own descriptions, except for cards other than the one that is watched."""
    cards = [label for label, device in devices.items() if device.kind != "cpu"]
    watched = cards[0] if len(cards) == 1 else f"gpu{gpu}"
    ours, local = here.get("gpu0", here["cpu"]), {}
    for label, device in devices.items():
        model = model_of(device)
        if label not in cards:
            local[label] = here["cpu"]
        elif label == watched and (model.unnamed or model.fits(model_of(ours))):
            local[label] = ours
        else:
            machine = ours.machine if label == watched else f"{ours.machine}/{label}"
            local[label] = device.model_copy(update={"machine": machine})
    return local


@dataclass
class Execution:
    command: list[str]
    options: ImportOptions
    #: The file that the command writes its results to, if not to standard output.
    results: Path | None
    gpu: int
    survey: Any
    source: Source | None

    def run(self) -> Outcome:
        """Output that cannot be read stays in the data folder, so that the measurement is not lost."""
        started_at, before = datetime.now(timezone.utc), self.results and _changed_at(self.results)
        with load("worker.telemetry").watch(self.survey.sensors) as watched:
            printed, code = _relay(self.command)
        ended = f"{self.command[0]} exited with {code}; " if code else ""
        if self.results and _changed_at(self.results) in (None, before):
            raise InputError(f"{ended}the command did not write {self.results}")
        output = Upload.from_path(self.results) if self.results else Upload("output.txt", printed)
        try:
            runs = import_upload(output, self.options).runs
        except InputError as error:
            raise InputError(f"{ended}{error}{self._rescue(output)}") from None
        for run in runs:
            run.id, run.started_at, run.host = str(uuid.uuid4()), started_at, socket.gethostname()
            self._describe(run, watched, code)
        return Outcome(runs, output, code)

    def _rescue(self, output: Upload) -> str:
        if self.results or not output.data:
            return ""
        path = home.data_folder() / f"output-{uuid.uuid4().hex[:8]}.txt"
        path.write_bytes(output.data)
        return f"\nThe output is kept in {path}, for `warpboard import`"

    def _describe(self, run: Run, watched: Any, code: int) -> None:
        run.source = self.source
        run.environment = (run.environment or {}) | self.survey.environment | {"exit_code": code}
        run.devices = _local(run.devices, self.survey.devices, self.gpu)
        telemetry, flags, command = watched.facts(), watched.flags(), shlex.join(self.command)
        for result in run.results:
            result.reproduce = command[:MAX_TEXT_LENGTH]
            if run.devices[result.device] is self.survey.devices.get("gpu0"):
                result.telemetry, result.flags = telemetry, (result.flags or {}) | flags or None
