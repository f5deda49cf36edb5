"""Runs on their way to a server. A file leaves the spool only once the server has it, or has refused it."""

import glob
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from . import home
from .client import PATIENCE_SECONDS, Client, ServerError
from .document import Run
from .jobs import LEASE_HEADER

REFUSED = "refused"
# A job's run counts only under the job's lease, so the file's name carries both.
_JOB_FILE = re.compile(r"job-(\d+)-([0-9a-f]+)\.json")
_FAULTS_OF_THE_DOCUMENT = (409, 410, 413, 422)
# With the id, and at four bytes a character, this fits a file name.
_LONGEST_NAME = 48


class RefusedRun(ServerError):
    """Sending it again would not help, so it was moved aside."""


class Original(NamedTuple):
    """The output that a run was made from. It waits beside the run, as `ID.NAME.original`."""

    name: str
    data: bytes

    def send(self, client: Client, run_id: str, patience: float = PATIENCE_SECONDS) -> None:
        route = f"/runs/{run_id}/original"
        client.request("PUT", route, params={"name": self.name}, content=self.data, patience=patience)


def folder() -> Path:
    return home.data_folder() / "spool"


def keep(run: Run, name: str | None = None, original: Original | None = None) -> Path:
    path = folder() / (name or f"{run.id}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    if original:
        with home.replacing(path.with_suffix(f".{original.name[-_LONGEST_NAME:]}.original")) as file:
            file.write(original.data)
    home.write_private(path, run.to_json())
    return path


def job_file_name(job_id: int, lease: str) -> str:
    return f"job-{job_id}-{lease}.json"


def waiting(spool: Path) -> list[Path]:
    return sorted(path for path in spool.rglob("*.json") if REFUSED not in path.relative_to(spool).parts)


def send(client: Client, path: Path, patience: float = PATIENCE_SECONDS) -> None:
    try:
        document = path.read_bytes()
        originals = {
            file: Original(file.stem.removeprefix(f"{path.stem}."), file.read_bytes())
            for file in path.parent.glob(f"{glob.escape(path.stem)}.*.original")
        }
    except FileNotFoundError:  # Another process sent it.
        return
    job = _JOB_FILE.fullmatch(path.name)
    headers = {"Content-Type": "application/json"} | ({LEASE_HEADER: job[2]} if job else {})
    route = f"/jobs/{job[1]}/run" if job else "/runs"
    try:
        client.request("POST", route, content=document, headers=headers, patience=patience)
        for original in originals.values():
            original.send(client, path.stem, patience)
    except ServerError as error:
        if error.status not in _FAULTS_OF_THE_DOCUMENT:
            raise
        aside = path.parent / REFUSED / path.name
        aside.parent.mkdir(exist_ok=True)
        home.write_private(aside.with_suffix(".reason.txt"), f"{error}\n")
        with suppress(FileNotFoundError):
            for file in (path, *originals):
                file.replace(aside.with_name(file.name))
        raise RefusedRun(f"{error}\nThe run was moved to {aside}", error.status) from None
    for file in (path, *originals):
        file.unlink(missing_ok=True)
