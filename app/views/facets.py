"""Splits one benchmark's points into charts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from .axes import Axis, by_params, constant_params, find_axes, grouped, show_params, without
from .charts import Chart
from .lines import split_lines
from .measures import RATES, Measure
from .plot import Plot
from .point import Point
from .scope import Scope
from .view import joined, listed

CROWDED_LINES = 16
NEARLY_EQUAL = 1.05


@dataclass
class Facets:
    """Splits points into charts. `by` is `params`, `device`, `variant`, `none` or `param.NAME`."""

    scope: Scope
    plot: Plot
    settings: Collection[str]
    by: str = "params"

    def charts(self, points: Sequence[Point]) -> Iterator[Chart]:
        """Points that are not on the axis, such as odd shapes beside squares, get an axis of their own."""
        plot = self.plot
        while points:
            held = grouped(points, plot.axis.holds)
            yield from self._on_axis(plot, held.get(True, []))
            points = held.get(False, [])
            shape = Axis(plot.axis.names, "shape")
            fitting = [shape] if any(map(shape.holds, points)) else find_axes(points, self.settings)
            plot = replace(plot, axis=next(iter(fitting), Axis()))

    def _on_axis(self, plot: Plot, points: Sequence[Point]) -> Iterator[Chart]:
        hidden = frozenset((*plot.axis.names, *self.settings))
        constant = constant_params(points)
        facets: defaultdict[str, list[Point]] = defaultdict(list)
        for _, same in sorted(by_params(points, hidden).items()):
            if self.by in ("device", "variant"):
                for point in same:
                    facets[point.device.name if self.by == "device" else point.variant].append(point)
            else:
                own = without(same[0], {*hidden, *constant})
                facets[
                    show_params({k: v for k, v in own.items() if self.by in ("params", f"param.{k}")})
                ] += same
        largest = sorted(facets.items(), key=lambda item: -len(item[1]))
        for name, group in (part for whole in largest for part in self._uncrowded(*whole)):
            if all(plot.measure.read(point) is None and point.status == "ok" for point in group):
                continue
            swept = [s for s in sorted(self.settings) if s not in plot.axis.names and _sweeps(group, s)]
            along = len(set(map(plot.axis.place, group))) > 1
            title = plot.measure.title + (f" by {plot.axis.title}" if along else "")
            devices = {point.device.name for point in group}
            details = (
                len(devices) == 1 and self.by != "device" and devices.pop(),
                show_params(
                    constant if along else constant | {k: group[0].params[k] for k in plot.axis.names}
                ),
                swept and f"at the best {listed(swept)}",
            )
            lines = split_lines(group, hidden, self.scope.library.colours)
            yield plot.chart(f"{title}, {name}" if name else title, lines, joined(*details))

    def _uncrowded(self, name: str, points: list[Point]) -> list[tuple[str, list[Point]]]:
        """By default, devices get charts of their own once one chart would be a tangle."""
        if self.by != "params" or len({(p.variant, p.device.id) for p in points}) <= CROWDED_LINES:
            return [(name, points)]
        by_device = grouped(points, attrgetter("device.id"))
        return [(name, by_device[device_id]) for device_id in self.scope.library.devices_of(points)]


def _sweeps(points: Sequence[Point], name: str) -> bool:
    return len({point.params[name] for point in points if name in point.params}) > 1


def _share_captions(marks: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
    """Captions of lines that nearly coincide would overprint, so the lowest line carries them all."""
    shared: list[tuple[float, str]] = []
    carrier = 0
    for value, caption in sorted(marks):
        if shared and value < shared[carrier][0] * NEARLY_EQUAL:
            shared[carrier] = (shared[carrier][0], f"{shared[carrier][1]} · {caption}")
            caption = ""
        else:
            carrier = len(shared)
        shared.append((value, caption))
    return shared


def plot_of(scope: Scope, axis: Axis, measure: Measure) -> Plot:
    def marks(points: Sequence[Point]) -> list[tuple[float, str]]:
        if measure.unit == "%":
            return [(1, "")]
        named = {(point.device.id, point.ceiling): point for point in points if point.ceiling_share}
        several = len({point.device.id for point in points if not point.device.is_cpu}) > 1
        return _share_captions(
            (ceiling.rate, f"{ceiling.name} ceiling" + f", {point.device.name}" * several)
            for key, point in named.items()
            if measure is RATES[(ceiling := scope.library.ceilings[key]).kind]
        )

    return Plot(axis, measure, marks=marks)
