"""A measure of points along an axis: lines where the axis is a number, else bars."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .axes import Axis
from .charts import Chart, Trace, category_axis, extremes, label, row_axis, translucent
from .lines import Line, describe
from .marks import Mark, rules, troubles
from .measures import TIME, Measure
from .params import grouped
from .point import Point
from .view import joined

MOST_LINES, MOST_PLACES, MOST_TICKS = 40, 400, 16
#: A device whose best is this many times below another's needs a logarithmic axis.
DWARFED = 15
_DASHES = ("solid", "dot", "dash", "dashdot", "longdash")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "star", "pentagon", "triangle-down")
PATTERNS = ("", "/", ".", "x", "|", "-")


def _cycled(options: Sequence[str], index: int) -> str:
    return options[index % len(options)]


def _dwarfed(drawn: Sequence[tuple[Line, Sequence[tuple[Point, float]]]]) -> bool:
    by_device = grouped(drawn, lambda pair: pair[0].points[0].device.id).values()
    peaks = [max(value for _, best in own for _, value in best) for own in by_device]
    return bool(peaks) and 0 < DWARFED * min(peaks) < max(peaks)


@dataclass
class Plot:
    """Where a line has several points at one place, as over a setting, the fastest is drawn."""

    axis: Axis
    measure: Measure
    x_scale: str = ""
    y_scale: str = ""
    marks: Callable[[Sequence[Point]], list[Mark]] = lambda _: []

    def chart(self, title: str, lines: Sequence[Line], subtitle: str = "") -> Chart:
        if len(lines) > MOST_LINES:
            subtitle = joined(f"The first {MOST_LINES} of {len(lines):,} lines", subtitle)
        lines = lines[:MOST_LINES]
        points = [point for line in lines for point in line.points]
        places = dict(sorted(grouped(points, self.axis.place).items()))
        drawn = [(line, best) for line in lines if (best := self._fastest(line))]
        if len(places) > MOST_PLACES:
            subtitle = joined("Long lines keep the highs and lows of each stretch", subtitle)
        values = [value for _, best in drawn for _, value in best]
        bars = any(self.axis.number(group[0]) is None for group in places.values())
        scale = self.y_scale or ("linear" if len(places) == 1 else "log" if _dwarfed(drawn) else "")
        divisor, value_axis = self.measure.axis(values, scale)
        if len(places) == 1:
            return self._ranking(Chart(title, [], {"xaxis": value_axis}, subtitle), lines, divisor)
        if bars:
            index = {place: number for number, place in enumerate(places)}
            x_axis = category_axis([self.axis.tick(group[0]) for group in places.values()])
            position: Callable[[Point], Any] = lambda point: index[self.axis.place(point)]  # noqa: E731
        else:
            x_axis, position = self._number_axis([group[0] for group in places.values()]), self.axis.number
        traces = [
            trace
            for number, (line, best) in enumerate(drawn)
            for trace in self._traces(
                line, best, [position(point) for point, _ in best], divisor, bars, number
            )
        ]
        layout = {
            "xaxis": x_axis | {"title": {"text": label(self.axis.title)}},
            "yaxis": value_axis,
            "showlegend": True,
            "bargroupgap": 0.08,
            "shapes": list(rules(self.marks(points), values, divisor, value_axis["type"] == "log")),
        }
        if troubled := list(troubles(points, position)):
            layout["yaxis2"] = {"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True}
        return Chart(title, traces + troubled, layout, subtitle, 340 if len(lines) < 8 else 420)

    def _fastest(self, line: Line) -> list[tuple[Point, float]]:
        fastest = {
            self.axis.place(point): (point, value)
            for point in sorted(line.points, key=lambda point: point.time or 0, reverse=True)
            if (value := self.measure.read(point)) is not None
        }
        best = [fastest[place] for place in sorted(fastest)]
        return [best[index] for index in extremes([value for _, value in best], MOST_PLACES)]

    def _number_axis(self, points: Sequence[Point]) -> dict[str, Any]:
        numbers = [self.axis.number(point) or 0 for point in points]
        even = len(numbers) > 2 and len({b - a for a, b in pairwise(numbers)}) == 1
        wide = numbers[-1] >= 4 * numbers[0] and not even
        log = numbers[0] > 0 and (self.x_scale == "log" or (not self.x_scale and wide))
        if len(points) > MOST_TICKS and not log:
            return {"type": "linear", "exponentformat": "e"}
        spots = [math.log(number) if log else number for number in numbers]
        kept = [0]
        for index, spot in enumerate(spots):
            if spot - spots[kept[-1]] > (spots[-1] - spots[0]) / MOST_TICKS:
                kept.append(index)
        return {
            "type": "log" if log else "linear",
            "tickvals": [numbers[index] for index in kept],
            "ticktext": [label(self.axis.tick(points[index])) for index in kept],
        }

    def _hover(self, point: Point, value: float) -> str:
        if self.measure is TIME or value == next(iter(point.rates.values()), None):
            return describe(point)
        return describe(point, f"{self.measure.title}: {self.measure.show(value)}")

    def _traces(
        self,
        line: Line,
        best: list[tuple[Point, float]],
        xs: list[Any],
        divisor: float,
        bars: bool,
        number: int,
    ) -> Iterator[Trace]:
        own = {"legendgroup": str(number)} | ({"opacity": 0.4} if line.faint else {})
        trace = (
            line.legend
            | own
            | {
                "x": xs,
                "y": [value / divisor for _, value in best],
                "customdata": [point.path for point, _ in best],
                "hovertext": [self._hover(*pair) for pair in best],
                "hoverinfo": "text",
            }
        )
        if bars:
            pattern = {"shape": _cycled(PATTERNS, line.style), "fillmode": "overlay", "size": 5}
            yield trace | {"type": "bar", "marker": {"color": line.colour, "pattern": pattern}}
            return
        lows, highs = zip(*(self.measure.band(*pair) for pair in best), strict=True)
        if any(high > 1.005 * low for low, high in zip(lows, highs, strict=True)):
            yield own | {
                "showlegend": False,
                "x": xs + xs[::-1],
                "y": [value / divisor for value in highs + lows[::-1]],
                "mode": "none",
                "fill": "toself",
                "fillcolor": translucent(line.colour, 0.18),
                "hoverinfo": "skip",
            }
        symbol = _cycled(SYMBOLS, line.style)
        symbols = [symbol + "-open" * (point.stand_in or point.run.provisional) for point, _ in best]
        yield trace | {
            "mode": "lines+markers",
            "line": {"color": line.colour, "width": 2, "dash": _cycled(_DASHES, line.style)},
            "marker": {
                "size": 7 if len(xs) < 60 else 3,
                "symbol": symbols if len(set(symbols)) > 1 else symbols[0],
            },
        }

    def _ranking(self, chart: Chart, lines: Sequence[Line], divisor: float) -> Chart:
        """At a single place, a bar for each line, the best on top."""
        rows = [(line, *best[0]) for line in lines if (best := self._fastest(line))]
        rows.sort(key=lambda row: row[2], reverse=self.measure.time_power < 0)
        texts = [self.measure.show(value) for *_, value in rows]
        for line in lines:
            if all(point.status != "ok" for point in line.points):
                rows.append((line, line.points[0], 0))
                texts.append(line.points[0].status)
        chart.data = [
            labelled_bars(
                [value / divisor for *_, value in rows],
                texts,
                [line.colour for line, *_ in rows],
                [point for _, point, _ in rows],
            )
        ]
        chart.layout |= {
            "yaxis": row_axis([joined(line.name, line.group) for line, *_ in rows], 44),
            **BAR_LAYOUT,
        }
        chart.layout["bargap"] = max(0.35, 1 - 0.16 * len(rows))
        chart.height = bar_height(max(len(rows), 4))
        return chart


BAR_LAYOUT = {"showlegend": False, "bargap": 0.35, "margin": {"r": 64}}


def bar_height(rows: int) -> int:
    return 64 + 30 * rows


def labelled_bars(
    values: Sequence[float], texts: Sequence[str], colours: Sequence[str], points: Sequence[Point]
) -> Trace:
    return {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(values))),
        "text": [label(text) for text in texts],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "marker": {"color": colours},
        "customdata": [point.path for point in points],
        "hovertext": [describe(point) for point in points],
        "hoverinfo": "text",
    }
