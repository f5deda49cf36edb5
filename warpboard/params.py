"""Param values: one parser and one notion of equality for the command line, URLs and importers."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from .errors import InputError

Value = bool | int | float | str
Params = dict[str, Value]
Grid = Mapping[str, Sequence[Value]] | Sequence[Mapping[str, Value]]
Overrides = dict[tuple[str, ...], list[tuple[Value, ...]]]

INT_LIMIT = 2**63
_INTEGER = re.compile(r"[+-]?(0|[1-9][0-9]{0,18})")
_DECIMAL = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_POWER = re.compile(r"(2|10)(?:\^|\*\*)([0-9]{1,2})")


def normalise(value: Value) -> Value:
    """Make 4096.0 and 4096 one value."""
    if isinstance(value, float) and value.is_integer() and abs(value) < INT_LIMIT:
        return int(value)
    return value


def parse_value(text: str) -> Value:
    """Read `4096`, `1e8`, `2^20` or `true`. Anything else, `007` and `nan` too, stays text."""
    text = text.strip()
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _INTEGER.fullmatch(text) and abs(int(text)) < INT_LIMIT:
        return int(text)
    if power := _POWER.fullmatch(text):
        return normalise(float(int(power[1]) ** int(power[2])))
    if _DECIMAL.fullmatch(text) and not text.lstrip("+-").isdigit() and math.isfinite(float(text)):
        return normalise(float(text))
    return text


def format_value(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def format_params(params: Mapping[str, Value]) -> str:
    return " ".join(f"{name}={format_value(value)}" for name, value in params.items())


def value_key(value: Value) -> tuple[int, Value]:
    """A key to sort or hash by, under which `true` is not `1`."""
    return (0 if isinstance(value, bool) else 2 if isinstance(value, str) else 1, value)


def params_key(params: Mapping[str, Value]) -> tuple[tuple[str, tuple[int, Value]], ...]:
    return tuple(sorted((name, value_key(value)) for name, value in params.items()))


def contains(params: Mapping[str, Value], part: Mapping[str, Value]) -> bool:
    return all(name in params and value_key(params[name]) == value_key(value) for name, value in part.items())


def parse_overrides(assignments: Iterable[str]) -> Overrides:
    """Read `--param` values: `n=1e8`, `n=1,100` or `m,n,k=4096x11008x4096`. Repeats add up."""
    overrides: Overrides = {}
    for assignment in assignments:
        left, _, right = assignment.partition("=")
        names = tuple(name.strip() for name in left.split(","))
        for item in right.split(","):
            parts = item.split("x") if len(names) > 1 else [item]
            if len(parts) != len(names) or not all(part.strip() for part in (*names, *parts)):
                raise InputError(f"cannot read --param {assignment!r}: write n=1e8 or m,n,k=4096x11008x4096")
            overrides.setdefault(names, []).append(tuple(parse_value(part) for part in parts))
    named = [name for names in overrides for name in names]
    if twice := {name for name in named if named.count(name) > 1}:
        raise InputError(f"--param gives {', '.join(sorted(twice))} in two different groups")
    return overrides


def among_overrides(params: Mapping[str, Value], overrides: Overrides) -> bool:
    """Whether `params` has one of the choices of every group."""
    return all(
        any(contains(params, dict(zip(names, values, strict=True))) for values in choices)
        for names, choices in overrides.items()
    )


def expand(grid: Grid) -> list[Params]:
    """Every combination of a dict of lists, or the given list of dicts."""
    if isinstance(grid, Mapping):
        grid = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    return [{name: normalise(value) for name, value in params.items()} for params in grid]


def apply_overrides(grid: list[Params], overrides: Overrides) -> list[Params]:
    """Replace the values of the overridden params that the grid has, and keep its other combinations."""
    for names, choices in overrides.items():
        changes = [dict(zip(names, choice, strict=True)) for choice in choices]
        grid = [
            params | change if params.keys() >= change.keys() else params
            for params in grid
            for change in changes
        ]
    return list({params_key(params): params for params in grid}.values())
