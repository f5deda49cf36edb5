"""Which points form a line, and what a point says of itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from warpboard.units import format_first_rate, format_quantity, format_ratio

from .charts import Trace, hover, label
from .colours import nth_colour
from .params import constant_params, grouped, show_params, without
from .point import Point
from .view import joined


@dataclass
class Line:
    """`style` tells apart lines of one colour."""

    name: str
    colour: str
    points: list[Point]
    style: int = 0
    #: Lines of one device and conditions stand together in a legend.
    group: str = ""
    #: Examples stand back where the user has results too.
    faint: bool = False

    @property
    def legend(self) -> Trace:
        short = {"name": label(self.name), "group": label(self.group, 90)}
        return {"name": label(joined(self.name, self.group), 90), "meta": short}


def describe(point: Point, *more: str) -> str:
    """A point's hover text."""
    if point.status == "ok":
        figures = " · ".join(filter(None, (format_quantity(point.time, "s"), format_first_rate(point.rates))))
    else:
        figures = f"{point.status}: {point.message}"
    speedup = point.speedup if point.baseline not in ("", point.variant) else None
    return hover(
        f"{point.variant} on {point.device.name}",
        f"{point.benchmark} {show_params(point.params)}",
        figures,
        *more,
        f"{format_ratio(speedup)} the speed of {point.baseline}" if speedup else "",
        point.conditions.text,
        point.run.source,
        ", ".join(point.flags),
    )


def _differing_conditions(points: Sequence[Point]) -> list[str]:
    stated = {point.conditions.text: point.conditions for point in points if point.status == "ok"}.values()
    return [name for name in set().union(*stated) if len({own.get(name) for own in stated}) > 1]


def split_lines(points: Sequence[Point], hidden: Collection[str], colours: Mapping[str, str]) -> list[Line]:
    """A line for each benchmark, variant, device, conditions, and params that are not `hidden`."""
    hidden = frozenset(hidden)
    groups = grouped(
        points,
        lambda p: (p.variant, p.device.id, p.benchmark, p.conditions.text, without(p, hidden).key),
    )
    hidden = hidden.union(constant_params(points))
    devices = sorted(
        grouped(points, lambda point: point.device.id).values(),
        key=lambda group: (group[0].device.is_cpu, group[0].device.example, -len(group)),
    )
    device_order = {group[0].device.id: index for index, group in enumerate(devices)}
    differing = {group[0].device.id: _differing_conditions(group) for group in devices}
    benchmarks = {name: index for index, name in enumerate(dict.fromkeys(key[2] for key in groups))}
    # Other tools name their implementations as benchmarks, which then take the variants' part.
    by_benchmark = len(benchmarks) > 1 and len({key[0] for key in groups}) == 1
    lines = []
    styles: dict[str, int] = {}
    has_own = not all(group[0].device.example for group in devices)
    for key in sorted(
        groups, key=lambda key: (device_order[key[1]], min(point.position for point in groups[key]))
    ):
        variant, device_id, benchmark, *_ = key
        colour = nth_colour(benchmarks[benchmark]) if by_benchmark else colours[variant]
        first = groups[key][0]
        parts = (
            len(benchmarks) > 1 and benchmark,
            not by_benchmark and variant + " (lower precision)" * bool(first.lower_precision),
            show_params(without(first, hidden)),
        )
        group = joined(
            len(devices) > 1 and first.device.name, first.conditions.describe(differing[device_id])
        )
        style = max(device_order[device_id], styles.get(colour, -1) + 1)
        if any(point.status == "ok" for point in groups[key]):
            styles[colour] = style
        lines.append(
            Line(joined(*parts), colour, groups[key], style, group, has_own and first.device.example)
        )
    return lines
