"""hyperfine's JSON."""

import re
from collections.abc import Iterator

from pydantic import BaseModel

from ...params import parse_value
from ..options import ImportOptions
from ..report import Report, Row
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
    benchmark, params = _template(entry), {k: parse_value(str(v)) for k, v in entry.parameters.items()}
    means = {"user": entry.user, "system": entry.system}
    codes = dict(enumerate(entry.exit_codes))
    for index, time in enumerate(entry.times or [entry.median or entry.mean]):
        row = Row(entry.command, benchmark, params=params, metrics={"time": ("s", time)})
        if (code := codes.get(index, 0)) != 0:
            row.status, row.metrics = "failed", {}
            row.message = "killed by a signal" if code is None else f"exit code {code}"
        else:
            row.metrics |= {name: ("s", value) for name, value in means.items() if value is not None}
            means = {}
        yield row


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for document in upload.documents_with("results", "command"):
        yield Report([row for entry in _File.model_validate(document).results for row in _rows(entry)])
