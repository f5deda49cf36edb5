"""hyperfine's JSON. Version 1 has a list of times; version 2 has a list of measurements."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, model_validator

from ...params import Params, parse_value
from ..options import ImportOptions
from ..report import Measure, Report, Row
from ..upload import Upload

_METRICS = {"time_wall_clock": "time", "time_user": "user", "time_system": "system"}
_UNITS = {"second": "s", "byte": "B"}


class _Quantity(BaseModel):
    value: float | None = None
    unit: str = ""


class _Measurement(BaseModel):
    exit_code: int | None = 0
    quantities: dict[str, _Quantity]

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return fields | {
            "quantities": {name: item for name, item in fields.items() if isinstance(item, dict)}
        }


class _Entry(BaseModel):
    command: str
    name: str | None = None
    parameters: dict[str, Any] = {}
    measurements: list[_Measurement] = []
    times: list[float] | None = None
    exit_codes: list[int | None] = []
    mean: float | None = None
    median: float | None = None
    user: float | None = None
    system: float | None = None


class _File(BaseModel):
    results: list[_Entry]


def recognises(upload: Upload) -> bool:
    return bool(upload.documents_with("results", "command"))


def _template(command: str, parameters: dict[str, str]) -> str:
    """The command as it was typed, `sleep {t}`, so that a scan is one benchmark."""
    for name, value in parameters.items():
        parts = re.split(rf"(?<![\w.]){re.escape(value)}(?!\w|\.\d)", command)
        command = f"{{{name}}}".join(parts) if len(parts) == 2 else command
    return command


def _executions(entry: _Entry) -> Iterator[tuple[int | None, dict[str, Measure]]]:
    """The exit code and metrics of each."""
    for measurement in entry.measurements:
        yield (
            measurement.exit_code,
            {
                _METRICS.get(name, name): (_UNITS.get(item.unit, item.unit), item.value)
                for name, item in measurement.quantities.items()
                if item.value is not None
            },
        )
    codes, means = dict(enumerate(entry.exit_codes)), {"user": entry.user, "system": entry.system}
    for index, time in enumerate([] if entry.measurements else entry.times or [entry.median or entry.mean]):
        times, code = {"time": time} | means, codes.get(index, 0)
        yield code, {name: ("s", value) for name, value in times.items() if value is not None}
        means = {} if code == 0 else means


def _rows(entry: _Entry) -> Iterator[Row]:
    """With --ignore-failure, each execution that exited badly is a failed repetition."""
    stated = {k: str(v.get("value") if isinstance(v, dict) else v) for k, v in entry.parameters.items()}
    name = entry.name or entry.command
    benchmark = _template(name, stated)
    params: Params = {key: parse_value(text) for key, text in stated.items()}
    for code, metrics in _executions(entry):
        if code == 0:
            yield Row(name, benchmark, params=params, metrics=metrics)
        else:
            message = "killed by a signal" if code is None else f"exit code {code}"
            yield Row(name, benchmark, params=params, status="failed", message=message)


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for document in upload.documents_with("results", "command"):
        yield Report([row for entry in _File.model_validate(document).results for row in _rows(entry)])
