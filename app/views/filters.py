"""The controls that narrow a view's points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from warpboard.params import format_value

from .axes import Axis, find_axes
from .params import param_values, show_value
from .point import Point
from .scope import Scope

MOST_FILTERS = 10


def pick_device(scope: Scope, names: Mapping[int, str]) -> int:
    """The id of one device, to which the scope is narrowed."""
    options = {str(device_id): name for device_id, name in names.items()}
    if scope.selection.devices:
        # No device has the id 0, so an unknown name shows nothing and not another device.
        known = {str(device_id): scope.library.devices[device_id].name for device_id in scope.device_ids()}
        asked = known or {"0": scope.selection.devices[0]}
        scope.choices.asked["device"], options = list(asked), options | asked
    chosen = scope.choices.one("device", "Device", options, pinned=bool(options)) or "0"
    scope.selection = replace(scope.selection, devices=[chosen])
    return int(chosen)


def offer_devices(scope: Scope, names: Mapping[int, str], unset: str = "All") -> list[int]:
    """Those of them that the filter admits."""
    wanted = set(scope.device_ids())
    admitted = [device_id for device_id in names if device_id in wanted]
    options = {str(device_id): name for device_id, name in names.items()}
    scope.choices.offer(
        "device", "Devices", options, list(map(str, admitted)) if scope.selection.devices else [], unset
    )
    return admitted


def filter_variants(scope: Scope, points: Sequence[Point]) -> list[Point]:
    variants = {name: name for name in sorted({point.variant for point in points})}
    scope.choices.offer("variant", "Variants", variants, scope.selection.variants)
    return scope.admitted(points)


def filter_cases(scope: Scope, points: Sequence[Point]) -> list[Point]:
    """By variant and params."""
    selection, admitted = scope.selection, filter_variants(scope, points)
    values, axes = param_values(points), find_axes(points)
    alone = [axis for axis in axes if axis.kind != "shape"]
    titles = {axis.names[0]: axis.title for axis in alone}
    for name in dict.fromkeys(
        [*[name for name in values if name in titles][:MOST_FILTERS], *selection.params]
    ):
        known = values.get(name, [])
        options = {format_value(value): show_value(value) for value in known}
        chosen = [format_value(v) for v in known if name in selection.params and selection.admits(name, v)]
        scope.choices.offer(f"param.{name}", titles.get(name, name), options, chosen)
    return admitted


def pick_axis(scope: Scope, name: str, label: str, axes: Sequence[Axis], none: str = "") -> Axis:
    """The query may name an axis by any of its params. With the label `none`, the default is no axis."""
    asked = scope.choices.asked[name]
    asked += [axis.key for axis in axes if set(asked) & set(axis.names)]
    options = ({"": none} if none else {}) | {axis.key: axis.title for axis in axes}
    chosen = scope.choices.one(name, label, options)
    return next((axis for axis in axes if axis.key == chosen), Axis())


def full_precision(scope: Scope, points: Sequence[Point]) -> list[Point]:
    """Lower-precision variants compete only when chosen, by this control or by name."""
    lower = {point.variant for point in points if point.lower_precision}
    options = {"full": "Full only", "any": "Lower too"}
    if not lower or scope.choices.one("precision", "Precision", options) == "any":
        return list(points)
    return [p for p in points if not p.lower_precision or p.variant in scope.selection.variants]
