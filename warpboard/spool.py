"""Runs on their way to a server. A file leaves the spool only once the server has it, or has refused it."""

import re
from contextlib import suppress
from pathlib import Path

from . import home
from .client import PATIENCE_SECONDS, Client, ServerError
from .document import Run
from .jobs import LEASE_HEADER

REFUSED = "refused"
# A job's run counts only under the job's lease, so the file's name carries both.
_JOB_FILE = re.compile(r"job-(\d+)-([0-9a-f]+)\.json")
_FAULTS_OF_THE_DOCUMENT = (409, 410, 413, 422)


class RefusedRun(ServerError):
    """Sending it again would not help, so it was moved aside."""


def folder() -> Path:
    return home.data_folder() / "spool"


def keep(run: Run, name: str | None = None) -> Path:
    path = folder() / (name or f"{run.id}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    home.write_private(path, run.to_json())
    return path


def job_file_name(job_id: int, lease: str) -> str:
    return f"job-{job_id}-{lease}.json"


def waiting(spool: Path) -> list[Path]:
    return sorted(path for path in spool.rglob("*.json") if REFUSED not in path.relative_to(spool).parts)


def send(client: Client, path: Path, patience: float = PATIENCE_SECONDS) -> None:
    try:
        document = path.read_bytes()
    except FileNotFoundError:  # Another process sent it.
        return
    job = _JOB_FILE.fullmatch(path.name)
    headers = {"Content-Type": "application/json"} | ({LEASE_HEADER: job[2]} if job else {})
    route = f"/jobs/{job[1]}/run" if job else "/runs"
    try:
        client.request("POST", route, content=document, headers=headers, patience=patience)
    except ServerError as error:
        if error.status not in _FAULTS_OF_THE_DOCUMENT:
            raise
        aside = path.parent / REFUSED / path.name
        aside.parent.mkdir(exist_ok=True)
        home.write_private(aside.with_suffix(".reason.txt"), f"{error}\n")
        with suppress(FileNotFoundError):
            path.replace(aside)
        raise RefusedRun(f"{error}\nThe run was moved to {aside}", error.status) from None
    path.unlink(missing_ok=True)
