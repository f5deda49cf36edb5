"""Which params can be an axis, from the shape of the points alone."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from warpboard.params import Value, value_key

from .params import distinct_params, grouped, is_number, param_values, show_value
from .point import Point

MOST_SHAPES = 60


@dataclass(frozen=True)
class Axis:
    """Several names are `equal` (m = n = k), `tied` (each fixes the others) or a `shape` (any mix)."""

    names: tuple[str, ...] = ()
    kind: Literal["tied", "equal", "shape"] = "tied"

    @property
    def title(self) -> str:
        if self.kind == "tied" and len(self.names) > 1:
            return f"{self.names[0]} (with {', '.join(self.names[1:])})"
        return (" = " if self.kind == "equal" else " × ").join(self.names)

    @property
    def key(self) -> str:
        return "×".join(self.names) if self.kind == "shape" else ",".join(self.names)

    def holds(self, point: Point) -> bool:
        values = set(map(point.params.get, self.names))
        return None not in values and (self.kind != "equal" or len(values) == 1)

    def place(self, point: Point) -> tuple[tuple[int, Value], ...]:
        """A key to sort and group by."""
        if self.kind == "shape":
            return tuple(value_key(point.params[name]) for name in self.names)
        return (value_key(point.params[self.names[0]]),) if self.names else ()

    def number(self, point: Point) -> float | None:
        value = point.params[self.names[0]] if self.names and self.kind != "shape" else None
        return value if is_number(value) else None

    def tick(self, point: Point) -> str:
        return "×".join(show_value(value) for _, value in self.place(point))


def _together(points: Sequence[Point], names: Sequence[str]) -> list[Axis]:
    """Numeric params as axes: those that fix each other form one."""
    rows = {tuple(map(params.get, names)) for params in distinct_params(points)}
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))

    def pattern(name: str) -> tuple[int, ...]:
        seen: dict[object, int] = {None: -1}
        return tuple(seen.setdefault(value, len(seen)) for value in columns[name])

    return [
        Axis(tuple(tied), "equal" if len(tied) > 1 and len({columns[n] for n in tied}) == 1 else "tied")
        for tied in grouped(names, pattern).values()
    ]


def _shapes(points: Sequence[Point], sizes: Sequence[Axis], values: Mapping[str, list[Value]]) -> list[Axis]:
    """Sizes that were picked as shapes, and not swept as a grid, make poor axes one by one."""
    if len(sizes) < 2:
        return []
    names = tuple(name for name in values if any(name in axis.names for axis in sizes))
    shape = Axis(names, "shape")
    places = {shape.place(point) for point in points if shape.holds(point)}
    if not 2 < 2 * len(places) <= math.prod(len(values[axis.names[0]]) for axis in sizes):
        return []
    diagonal = sum(len(set(place)) == 1 for place in places)
    return [Axis(names, "equal")] * (diagonal > 1) + [shape] * (diagonal > 1 or len(places) <= MOST_SHAPES)


def find_axes(points: Sequence[Point], settings: Collection[str] = ()) -> list[Axis]:
    """The axes that vary, the most telling first. Each holds some of the points."""
    values = {name: found for name, found in param_values(points).items() if len(found) > 1}
    numeric = [name for name, found in values.items() if all(map(is_number, found))]
    sizes = _together(points, [name for name in numeric if name not in settings])
    others = [Axis((name,)) for name in values if name not in numeric or name in settings]

    def appeal(axis: Axis) -> tuple[bool, bool, int]:
        count = len(values[axis.names[0]])
        return (axis in sizes and count > 2, axis.names[0] in numeric, count)

    return _shapes(points, sizes, values) + sorted(sizes + others, key=appeal, reverse=True)


def size_axes(points: Sequence[Point], settings: Collection[str]) -> list[Axis]:
    """Those along which the problem changes."""
    return [axis for axis in find_axes(points, settings) if axis.names[0] not in settings]
