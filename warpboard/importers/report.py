"""What a format's reader returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..document import UNKNOWN_DEVICE, Status
from ..limits import MAX_FIELDS, MAX_TEXT_LENGTH
from ..params import Params

#: A unit, and one value or samples. Values that are not finite are left out later.
Measure = tuple[str, float | list[float]]
MAIN_DEVICE = "gpu0"
_MOMENT = TypeAdapter(datetime)


@dataclass(slots=True)
class Row:
    """One measurement. Rows of one name, case and device are repetitions."""

    name: str
    benchmark: str
    variant: str = "default"
    params: Params = field(default_factory=dict)
    metrics: dict[str, Measure] = field(default_factory=dict)
    suite: str = "default"
    device: str = MAIN_DEVICE
    status: Status = "ok"
    message: str | None = None
    #: Other fields of a result, in document form.
    extra: dict[str, Any] = field(default_factory=dict)
    line: int | None = None


@dataclass
class Report:
    """One execution's rows. A device that rows use and `devices` lacks is unknown."""

    rows: list[Row] = field(default_factory=list)
    devices: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: Other fields of a run, in document form.
    header: dict[str, Any] = field(default_factory=dict)


def device(name: str | None = None, kind: str | None = "gpu", **properties: Any) -> dict[str, Any]:
    return {"name": name or UNKNOWN_DEVICE, "kind": kind, "properties": facts(properties)}


def facts(values: Mapping[str, Any]) -> dict[str, Any] | None:
    """The values that a document can hold as facts."""
    kept = [
        (name, value[:MAX_TEXT_LENGTH] if isinstance(value, str) else value)
        for name, value in values.items()
        if name
        and (
            (isinstance(value, str) and value)
            or (isinstance(value, float) and math.isfinite(value))
            or (isinstance(value, int) and abs(value) < 2**63)
        )
    ]
    return dict(kept[:MAX_FIELDS]) or None


def moment(text: object) -> str | None:
    """An ISO date and time, taken as UTC if it has no zone. None for anything else."""
    try:
        parsed = _MOMENT.validate_python(text)
    except ValidationError:
        return None
    return parsed.replace(tzinfo=parsed.tzinfo or timezone.utc).isoformat()
