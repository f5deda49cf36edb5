"""The smallest change that counts, by benchmark."""

import math
from collections.abc import Iterable, Mapping

from ..errors import InputError

DEFAULT_PERCENT = 1.0
MAX_PERCENT = 10_000
EVERY_BENCHMARK = "*"
#: Percentages by `suite/benchmark`, `benchmark`, `suite/*` or `*`.
Thresholds = Mapping[str, float]


def parse_thresholds(assignments: Iterable[str]) -> dict[str, float]:
    """Read `5%` or `hgemm=2.5%`. The sign is required, since 0.05 could mean 5% or 0.05%."""
    parsed = {}
    for assignment in assignments:
        name, _, text = (part.strip() for part in assignment.rpartition("="))
        try:
            percent = float(text[:-1]) if text.endswith("%") else math.nan
        except ValueError:
            percent = math.nan
        if not 0 <= percent <= MAX_PERCENT:
            raise InputError(f"cannot read the threshold {assignment!r}: write 5% or BENCHMARK=5%")
        parsed[name or EVERY_BENCHMARK] = percent
    return parsed


def overridden(stored: Thresholds, overrides: Thresholds) -> Thresholds:
    """An override also displaces the more specific thresholds that it covers."""

    def covered(name: str) -> bool:
        suite, _, benchmark = name.rpartition("/")
        return chosen_percent(overrides, suite, benchmark) is not None

    return {**{name: percent for name, percent in stored.items() if not covered(name)}, **overrides}


def chosen_percent(thresholds: Thresholds, suite: str, benchmark: str) -> float | None:
    """The most specific threshold that was set, if any."""
    names = (f"{suite}/{benchmark}", benchmark, f"{suite}/*", EVERY_BENCHMARK)
    return next((thresholds[name] for name in names if name in thresholds), None)


def smallest_change(percent: float | None) -> float:
    """As a difference of logarithms."""
    return math.log1p((DEFAULT_PERCENT if percent is None else percent) / 100)
