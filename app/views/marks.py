"""What a chart shows beside its values: lines to compare them with, and results that have none."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from .charts import Trace, hover, rule
from .colours import BAD, NEUTRAL
from .params import grouped
from .point import Point
from .view import joined

#: The share of an axis that a caption takes.
CLOSE = 0.07
_TROUBLES = {"wrong": ("x", BAD), "failed": ("octagon-open", BAD), "skipped": ("circle-open", NEUTRAL)}


class Mark(NamedTuple):
    """A value that the measure is compared with."""

    value: float
    name: str = ""
    owner: str = ""


def rules(marks: Sequence[Mark], values: Sequence[float], divisor: float, log: bool) -> Iterator[Trace]:
    """For the marks near the values. Captions of close ones would overprint, so the highest has them all."""
    least, most = min(values, default=0), max(values, default=0)
    near = sorted((mark for mark in marks if values and least / 2 <= mark.value <= most * 2), reverse=True)
    while near:
        top = max(near[0].value, most)
        gap = near[0].value * (1 - (least / top) ** CLOSE) if log and least > 0 else CLOSE * top
        close = [mark for mark in near if near[0].value - mark.value <= gap]
        named = grouped(close, attrgetter("name")).items()
        caption = joined(
            *(", ".join(filter(None, (name, *(mark.owner for mark in own)))) for name, own in named)
        )
        for mark in close:
            # A mark above all the values is the chart's upper edge.
            yield rule("y", mark.value / divisor, caption if mark is close[0] else "", mark.value > most)
        near = near[len(close) :]


def troubles(points: Sequence[Point], position: Callable[[Point], Any]) -> Iterator[Trace]:
    """Results that are not `ok` have no value, so they sit in rows along the foot of the chart."""
    by_status = grouped(points, lambda point: point.status)
    for row, status in enumerate(status for status in _TROUBLES if status in by_status):
        places = grouped(by_status[status], position)
        symbol, colour = _TROUBLES[status]
        yield {
            "name": status,
            "mode": "markers",
            "yaxis": "y2",
            "x": list(places),
            "y": [0.03 + 0.045 * row] * len(places),
            "marker": {"symbol": symbol, "color": colour, "size": 10},
            "customdata": [group[0].path for group in places.values()],
            "hovertext": [
                hover(
                    status,
                    *(f"{p.variant} on {p.device.name}: {p.message}" for p in group[:8]),
                )
                for group in places.values()
            ],
            "hoverinfo": "text",
        }
