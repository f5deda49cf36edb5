"""hyperfine's JSON."""

import re
from collections.abc import Iterator

from pydantic import BaseModel

from ...params import parse_value
from ..options import ImportOptions
from ..report import Measure, Report, Row
from ..upload import Upload


class _Entry(BaseModel):
    command: str
    mean: float
    median: float | None = None
    user: float | None = None
    system: float | None = None
    times: list[float] | None = None
    exit_codes: list[int | None] = []
    parameters: dict[str, str | int | float] = {}


class _File(BaseModel):
    results: list[_Entry]


def recognises(upload: Upload) -> bool:
    return bool(upload.documents_with("results", "command"))


def _template(entry: _Entry) -> str:
    """The command as it was typed, `sleep {t}`, so that a scan is one benchmark."""
    command = entry.command
    for name, value in entry.parameters.items():
        parts = re.split(rf"(?<![\w.]){re.escape(str(value))}(?!\w|\.\d)", command)
        command = f"{{{name}}}".join(parts) if len(parts) == 2 else command
    return command


def _rows(entry: _Entry) -> Iterator[Row]:
    """With --ignore-failure, each run that exited badly is a failed repetition."""
    case = (
        entry.command,
        _template(entry),
        "default",
        {k: parse_value(str(v)) for k, v in entry.parameters.items()},
    )
    failed = {index: code for index, code in enumerate(entry.exit_codes) if code != 0}
    for code in failed.values():
        yield Row(
            *case, status="failed", message="killed by a signal" if code is None else f"exit code {code}"
        )
    times = [time for index, time in enumerate(entry.times or ()) if index not in failed]
    if times or not failed:
        metrics: dict[str, Measure] = {"time": ("s", times or entry.median or entry.mean)}
        others = {"user": entry.user, "system": entry.system}
        yield Row(
            *case, metrics | {name: ("s", value) for name, value in others.items() if value is not None}
        )


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for document in upload.documents_with("results", "command"):
        yield Report([row for entry in _File.model_validate(document).results for row in _rows(entry)])
