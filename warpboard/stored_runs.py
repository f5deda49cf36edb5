"""Runs that a command line names by their id, where it could also name a file."""

import re
from pathlib import Path

from .client import Client
from .document import Run, parse_run


def is_run_id(name: str) -> bool:
    """What cannot be an id is a file, so that a mistyped path is reported as one."""
    return bool(re.fullmatch(r"\w[\w.-]{0,127}", name)) and not Path(name).is_file()


def download_run(client: Client, run_id: str) -> Run:
    return parse_run(client.request("GET", f"/runs/{run_id}", params={"samples": True}).content)
