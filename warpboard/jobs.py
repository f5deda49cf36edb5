"""What the server and its workers say to each other about jobs."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from .document import Device, Name, Strict, Text
from .errors import InputError
from .limits import MAX_FIELDS
from .params import parse_overrides
from .suite import Preset

LEASE_HEADER = "X-Lease"
ENDED = ("done", "failed", "cancelled")


def _safe_params(assignments: list[str]) -> list[str]:
    try:
        parse_overrides(assignments)
    except InputError as error:
        raise ValueError(str(error)) from None
    if any(re.search(r"[/\\]|[=,]\s*[.~](?!\d)", assignment) for assignment in assignments):
        raise ValueError("a job can name a file only in the worker's own folder, without a path")
    return assignments


_Names = Annotated[list[Name], Field(max_length=MAX_FIELDS)]
_Count = Annotated[int, Field(ge=0, lt=2**31)]


class Task(Strict):
    """What to measure. It names a suite that the worker has installed, and never holds code."""

    suite: Name
    preset: Preset = "quick"
    benchmarks: _Names = Field(default_factory=list)
    variants: _Names = Field(default_factory=list)
    params: Annotated[_Names, AfterValidator(_safe_params)] = Field(
        default_factory=list, description="As for `--param`, such as `n=1e8`"
    )


class JobRequest(Task):
    device: Name | None = Field(default=None, description="A model or a worker's name; default: any")
    each_device: bool = Field(default=False, description="One job for each model that a worker offers")


class Announcement(Strict):
    """A worker, which is one GPU or the CPU of a machine without one."""

    name: Name
    device: Device
    suites: _Names
    lease_seconds: Annotated[float, Field(ge=1, le=86400)]


Lease = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]


class Progress(Strict):
    done: _Count = 0
    total: _Count = 0
    step: Text = ""


class Failure(Strict):
    message: Text
    retry: bool = Field(default=False, description="The job is sound, and another worker may take it")
