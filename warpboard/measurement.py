"""`measure(fn)`: the worker's timer in one line, for notebooks and scripts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .bench import CacheMode, Call, Expectation, Side, TimerChoice
from .parts import load
from .units import format_main_rate, format_quantity, rates


@dataclass(frozen=True, repr=False)
class Measurement:
    #: As a result stands in a run document.
    result: dict[str, Any]

    @property
    def time(self) -> float:
        """The median, in seconds."""
        return float(self.result["metrics"]["time"]["value"])

    @property
    def samples(self) -> list[float]:
        return list(self.result["metrics"]["time"]["samples"])

    @property
    def rates(self) -> dict[str, float]:
        return rates(self.result)

    def __float__(self) -> float:
        return self.time

    def __repr__(self) -> str:
        conditions, energy = self.result["conditions"], self.result["metrics"].get("energy")
        figures = (
            format_quantity(self.time, "s"),
            format_main_rate(self.result),
            energy and format_quantity(energy["value"], "J"),
        )
        notes = (
            f"median of {len(self.samples)}",
            conditions["timer"],
            conditions.get("cache") and f"{conditions['cache']} L2",
            *self.result["flags"],
        )
        return f"{', '.join(filter(None, figures))} ({', '.join(filter(None, notes))})"


def measure(
    fn: Callable[[], Any],
    *,
    reset: Callable[[], object] | None = None,
    expect: Any = None,
    rtol: float = 0.0,
    atol: float = 0.0,
    on: Side | None = None,
    stream: Any = None,
    timer: TimerChoice = "auto",
    cache: CacheMode = "cold",
    iterations: int | None = None,
    energy: bool = False,
    **work: float,
) -> Measurement:
    """Time `fn()` in this process, on the current GPU if there is one.

    `work` is the `flops`, `bytes`, `items` or `edges` of one call. An output that differs from `expect`, a
    reference or a function as in `Bench.expect`, raises AssertionError.
    """
    request = load("worker.request").Request(timer=timer, cache=cache, iterations=iterations, energy=energy)
    expectation = None if expect is None else Expectation(expect, rtol, atol)
    call = Call(fn, reset, stream=stream, work=work)
    return Measurement(load("worker.in_process").measure(request, call, expectation, on))
