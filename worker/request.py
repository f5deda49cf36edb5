"""What a user asks the worker to measure."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from warpboard.params import Overrides, Params, format_value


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
    #: An index and a count: take every count-th step.
    shard: tuple[int, int] | None = None
    #: Only these, each a `Result.case`.
    cases: frozenset[tuple[Any, ...]] | None = None

    def reproduce(self, target: str, benchmark: str, variant: str, params: Params) -> str:
        """The command that measures one case again under the same conditions."""
        words = ["warpboard", "run", target, "--benchmark", benchmark, "--variant", variant]
        for name, value in params.items():
            words += ["--param", f"{name}={format_value(value)}"]
        for option in ("preset", "timer", "cache", "iterations"):
            if getattr(self, option) != getattr(Request, option):
                words += [f"--{option}", str(getattr(self, option))]
        return shlex.join(words)
