"""What a measuring process tells its supervisor."""

from dataclasses import dataclass
from typing import Any

from warpboard.document import Device, Result


@dataclass
class Ready:
    devices: dict[str, Device]
    environment: dict[str, Any]
    #: A label for each step.
    steps: list[str]
    why_no_gpu: str | None
    pci_bus_id: str | None


@dataclass
class Declared:
    variants: set[str]


@dataclass
class Active:
    """If the process dies or falls silent now, this is the result that failed."""

    stub: Result


@dataclass
class Finished:
    result: Result


@dataclass
class StepEnded:
    environment: dict[str, Any]


@dataclass
class Restart:
    """The process cannot go on, and has reported the result to blame."""


@dataclass
class Refused:
    reason: str


Event = Ready | Declared | Active | Finished | StepEnded | Restart | Refused


def result_key(result: Result) -> object:
    return (result.device, result.case)
