"""What can be plotted of a point."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from warpboard.units import RATE_UNITS, format_quantity, format_ratio, format_share, scale_for

from .charts import label
from .point import Point

RATE_TITLES = {"flops": "Compute rate", "edges": "Edge rate", "bytes": "Bandwidth", "items": "Throughput"}
#: The ticks within a decade, for axes that span less than so many decades.
_LOG_STEPS = (
    (0.4, (1, 1.1, 1.2, 1.3, 1.5, 1.7, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)),
    (1, (1, 1.5, 2, 3, 5, 7)),
    (2.6, (1, 2, 5)),
)
_METRIC_TITLES = {
    "energy": "Energy",
    "h2d": "HtoD time",
    "d2h": "DtoH time",
    "total": "Time with transfers",
    "wall": "Wall time",
}


@dataclass(frozen=True)
class Measure:
    """`unit` may be `%` for a share and `×` for a ratio. It goes as time to the power `time_power`."""

    title: str
    unit: str
    read: Callable[[Point], float | None]
    time_power: int = 0

    def show(self, value: float) -> str:
        if self.unit in ("%", "×"):
            return format_share(value) if self.unit == "%" else format_ratio(value)
        return format_quantity(value, self.unit) if self.unit else f"{value:.3g}"

    def band(self, point: Point, value: float) -> tuple[float, float]:
        """The value at the quartiles of the point's times."""
        if not (self.time_power and point.time and point.time_low and point.time_high):
            return value, value
        one = value * (point.time_low / point.time) ** self.time_power
        other = value * (point.time_high / point.time) ** self.time_power
        return (one, other) if one <= other else (other, one)

    def axis(self, values: Sequence[float], scale: str = "") -> tuple[float, dict[str, Any]]:
        """What to divide the values by, and their axis. `scale` is `log`, `linear` or empty to choose."""
        least, most = min(values, default=0), max(values, default=0)
        wide = least > 0 and most > least * (300 if self.time_power < 0 else 30)
        if most > 0 and (scale == "log" or (not scale and wide)):
            ticks = log_ticks(min(value for value in values if value > 0), most)
            shown = {"tickvals": ticks, "ticktext": [label(self._tick(tick)) for tick in ticks]}
            return 1, {"type": "log", "title": {"text": label(self.title)}} | (shown if ticks else {})
        axis: dict[str, Any] = {"type": "linear", "rangemode": "tozero", "exponentformat": "e"}
        if self.unit in ("%", "×", ""):
            marks = {"tickformat": "~%"} if self.unit == "%" else {"ticksuffix": self.unit}
            return 1, axis | marks | {"title": {"text": label(self.title)}}
        divisor, unit = scale_for(most, self.unit)
        return divisor, axis | {"title": {"text": label(unit)}}

    def _tick(self, value: float) -> str:
        if self.unit in ("%", "×", ""):
            return f"{value * (100 if self.unit == '%' else 1):g}{self.unit}"
        divisor, unit = scale_for(value, self.unit)
        return f"{value / divisor:g} {unit}"


def log_ticks(least: float, most: float) -> list[float]:
    first, last = max(math.floor(math.log10(least)), -300), min(math.ceil(math.log10(most)), 300)
    span = math.log10(most) - math.log10(least)
    steps = next((steps for decades, steps in _LOG_STEPS if span < decades), (1,))
    powers = range(first, last + 1, (last - first) // 12 + 1)
    return [float(f"{step}e{power}") for power in powers for step in steps]


def _rate(kind: str, point: Point) -> float | None:
    return point.rates.get(kind)


TIME = Measure("Time", "s", lambda point: point.time, 1)
RATES = {
    kind: Measure(RATE_TITLES[kind], unit, partial(_rate, kind), -1) for kind, unit in RATE_UNITS.items()
}
BASELINE = Measure("Share of the baseline", "%", lambda point: point.speedup, -1)
CEILING = Measure("Share of the ceiling", "%", lambda point: point.ceiling_share, -1)
ERROR = Measure("Error", "", lambda point: point.error if point.status == "ok" else None)


def metric_units(points: Sequence[Point]) -> dict[str, str]:
    """Each metric's unit, as the first point that has it states it."""
    units: dict[str, str] = {}
    for point in points:
        for name in point.metrics:
            if name not in units:
                units[name] = point.metrics[name]["unit"]
    return units


def find_measures(points: Sequence[Point]) -> dict[str, Measure]:
    """Those that some point has. The first is the default: the rate that most points state, else time."""
    have = Counter(chain.from_iterable(point.rates for point in points))
    found = {kind: RATES[kind] for kind in sorted(RATES, key=lambda kind: -have[kind]) if have[kind]}
    timed = sum(point.time is not None for point in points)
    found = {"time": TIME} | found if max(have.values(), default=0) < timed else found | {"time": TIME}
    for key, measure in (("baseline", BASELINE), ("ceiling", CEILING), ("error", ERROR)):
        if any(measure.read(point) for point in points):
            found[key] = measure
    for name, unit in metric_units(points).items():
        if name != "time" and name.removesuffix("_rate") not in RATES:
            key = name if name in _METRIC_TITLES else f"metric.{name}"
            found[key] = Measure(_METRIC_TITLES.get(name, name), unit, partial(_metric, name, unit))
    if not timed and not have:
        found["time"] = found.pop("time")
    return found


def _metric(name: str, unit: str, point: Point) -> float | None:
    return point.metric(name) if point.metrics.get(name, {}).get("unit") == unit else None
