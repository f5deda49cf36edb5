"""What a user asks the worker to measure."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, field_serializer, field_validator

from warpboard.bench import CacheMode, TimerChoice
from warpboard.document import Source
from warpboard.errors import InputError
from warpboard.limits import MAX_SAMPLES
from warpboard.params import Overrides, Params, format_value
from warpboard.suite import Preset

_CHOICES = {"preset": get_args(Preset), "timer": get_args(TimerChoice), "cache": get_args(CacheMode)}


@dataclass(frozen=True)
class Request:
    targets: tuple[str, ...] = ()
    preset: Preset = "quick"
    benchmarks: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    overrides: Overrides = field(default_factory=dict)
    timer: TimerChoice = "auto"
    cache: CacheMode = "cold"
    iterations: int | None = None
    timeout: float = 300
    gpu: int = 0
    machine: str | None = None
    energy: bool = False
    #: The graphics and memory clocks to lock, in MHz.
    clocks: tuple[int, int | None] | None = None
    #: Report each case without measuring it.
    dry_run: bool = False
    #: An index and a count: take every count-th step.
    shard: tuple[int, int] | None = None
    #: Only these, each a `Result.case`.
    cases: frozenset[tuple[Any, ...]] | None = None

    def __post_init__(self) -> None:
        for option, allowed in _CHOICES.items():
            if getattr(self, option) not in allowed:
                raise InputError(f"{option} is one of {', '.join(allowed)}, not {getattr(self, option)!r}")
        if self.iterations is not None and not 1 <= self.iterations <= MAX_SAMPLES:
            raise InputError(f"iterations lies between 1 and {MAX_SAMPLES}, not {self.iterations}")

    @property
    def clocks_label(self) -> str | None:
        return ",".join(str(clock) for clock in self.clocks if clock) if self.clocks else None

    def reproduce(self, target: str, benchmark: str, variant: str | None, params: Params) -> str:
        """The command that measures one case again under the same conditions."""
        words = ["warpboard", "run", target, "--benchmark", benchmark]
        words += ["--variant", variant] if variant else []
        for name, value in params.items():
            words += ["--param", f"{name}={format_value(value)}"]
        for option in ("preset", "timer", "cache", "iterations", "gpu"):
            if getattr(self, option) != getattr(Request, option):
                words += [f"--{option}", str(getattr(self, option))]
        words += ["--energy"] if self.energy else []
        words += ["--lock-clocks", self.clocks_label] if self.clocks_label else []
        return shlex.join(words)


class Order(BaseModel):
    """What was asked for, and where the run is to go."""

    request: Request
    source: Source | None = None
    tags: dict[str, Any] | None = None
    out: str | None = None
    server: str | None = None
    against: str | None = None
    report: Path | None = None

    @field_serializer("request")
    def _write_request(self, request: Request) -> dict[str, Any]:
        """JSON has no tuples for keys."""
        return vars(request) | {"overrides": list(request.overrides.items())}

    @field_validator("request", mode="before")
    @classmethod
    def _read_request(cls, given: Any) -> Any:
        if isinstance(given, Request):
            return given
        return given | {"overrides": {tuple(names): values for names, values in given["overrides"]}}
