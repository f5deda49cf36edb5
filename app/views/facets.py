"""Splits one benchmark's points into charts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from .axes import Axis, find_axes
from .charts import Chart
from .library import Library
from .lines import split_lines
from .marks import Mark
from .measures import RATES, Measure, find_measures
from .params import by_params, constant_params, grouped, settings_of, show_params, without
from .plot import Plot
from .point import Point
from .view import address, joined, listed

CROWDED_LINES = 16


@dataclass
class Facets:
    """Splits points into charts. `by` is `params`, `device`, `variant`, `none` or `param.NAME`."""

    library: Library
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
        for same in by_params(points, hidden).values():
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
            swept = [s for s in sorted(self.settings) if s not in plot.axis.names and _varies(group, s)]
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
            lines = split_lines(group, hidden, self.library.colours)
            yield plot.chart(f"{title}, {name}" if name else title, lines, joined(*details))

    def _uncrowded(self, name: str, points: list[Point]) -> list[tuple[str, list[Point]]]:
        """By default, devices get charts of their own once one chart would be a tangle."""
        if self.by != "params" or len({(p.variant, p.device.id) for p in points}) <= CROWDED_LINES:
            return [(name, points)]
        by_device = grouped(points, attrgetter("device.id"))
        return [(name, by_device[device_id]) for device_id in self.library.devices_of(points)]


def _varies(points: Sequence[Point], name: str) -> bool:
    return len({point.params[name] for point in points if name in point.params}) > 1


def plot_of(library: Library, axis: Axis, measure: Measure) -> Plot:
    def marks(points: Sequence[Point]) -> list[Mark]:
        if measure.unit == "%":
            return [Mark(1)]
        named = {(point.device.id, point.ceiling): point for point in points if point.ceiling_share}
        several = len({point.device.id for point in points if not point.device.is_cpu}) > 1
        return [
            Mark(ceiling.rate, f"{ceiling.name} ceiling", point.device.name if several else "")
            for key, point in named.items()
            if measure is RATES[(ceiling := library.ceilings[key]).kind]
        ]

    return Plot(axis, measure, marks=marks)


def first_chart(library: Library, points: Sequence[Point], run_id: str = "") -> Chart | None:
    """What Explore would lead with for these points of one benchmark, as a small link to it."""
    settings, measure = settings_of(points), next(iter(find_measures(points).values()))
    plot = Plot(next(iter(find_axes(points, settings)), Axis()), measure)
    if not (chart := next(Facets(library, plot, settings).charts(points), None)):
        return None
    suite, benchmark = points[0].suite, points[0].benchmark
    return replace(
        chart,
        title=f"{suite} / {benchmark}",
        subtitle=joined(chart.title, chart.subtitle),
        height=250,
        href=address("/explore", {"suite": suite, "benchmark": benchmark, "run": run_id}),
    )
