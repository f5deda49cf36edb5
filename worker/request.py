"""What a user asks the worker to measure."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from warpboard.errors import InputError
from warpboard.limits import MAX_SAMPLES
from warpboard.params import Overrides, Params, format_value
from warpboard.suite import PRESETS

CHOICES = {
    "preset": PRESETS,
    "timer": ("auto", "cupti", "events", "wall"),
    "cache": ("cold", "hot"),
}


@dataclass(frozen=True)
class Request:
    targets: tuple[str, ...] = ()
    preset: str = "quick"
    benchmarks: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    overrides: Overrides = field(default_factory=dict)
    timer: str = "auto"
    cache: str = "cold"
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
        for option, allowed in CHOICES.items():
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
