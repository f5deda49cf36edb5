"""Suites and their benchmarks: what can be run, and with which params."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, get_args

from .bench import refuse_unknown
from .errors import InputError
from .params import Grid, Overrides, Params, Value, apply_overrides, expand, format_value, value_key

Preset = Literal["quick", "full"]
PRESETS = get_args(Preset)

Declare = Callable[..., None]
_Function = TypeVar("_Function", bound=Declare)


def _param_value(name: str, value: Any) -> Value:
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Real) and math.isfinite(value):
        return int(value) if isinstance(value, Integral) else float(value)
    raise InputError(f"param {name} must be a finite number, a string or a boolean, not {value!r}")


def _checked(grid: Grid) -> Grid:
    """With NumPy's numbers as Python's own."""
    if not isinstance(grid, Mapping):
        return [{name: _param_value(name, value) for name, value in params.items()} for params in grid]
    for name, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"param {name} takes a list of values: write [{values!r}]")
    return {name: [_param_value(name, value) for value in values] for name, values in grid.items()}


@dataclass(frozen=True)
class Benchmark:
    suite: str
    name: str
    declare: Declare
    params: Grid = field(default_factory=dict)
    presets: Mapping[str, Grid] = field(default_factory=dict)
    defaults: Mapping[str, Value] = field(default_factory=dict)
    choices: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    variant_params: Sequence[str] = ()
    baseline: str | None = None
    extensions: Sequence[Declare] = ()

    @property
    def param_names(self) -> set[str]:
        grids = (self.params, *self.presets.values())
        swept = {name for grid in grids for params in expand(grid) for name in params}
        return swept | {*self.defaults, *self.variant_params}

    def grid(self, preset: str, overrides: Overrides) -> list[Params]:
        """The params of each call of `declare`, defaults written out."""
        for names in overrides:
            if len(names) > 1 and set(names) <= self.param_names and set(names) & set(self.variant_params):
                raise InputError(f"{self.name}: give {' and '.join(names)} a --param each")
        swept = expand(self.presets.get(preset, self.params))
        with_defaults = [
            params | {name: value for name, value in self.defaults.items() if name not in params}
            for params in swept
        ]
        grid = apply_overrides(with_defaults, overrides)
        for name, allowed in self.choices.items():
            for value in (params[name] for params in grid if name in params):
                if value_key(value) not in map(value_key, allowed):
                    listed = ", ".join(map(format_value, allowed))
                    raise InputError(f"{self.name}: {name} is one of {listed}, not {format_value(value)}")
        return grid


class Suite:
    def __init__(self, name: str) -> None:
        self.name = name
        self.benchmarks: dict[str, Benchmark] = {}

    def benchmark(
        self,
        name: str | None = None,
        *,
        params: Grid | None = None,
        presets: Mapping[str, Grid] | None = None,
        defaults: Mapping[str, Value] | None = None,
        choices: Mapping[str, Sequence[Value]] | None = None,
        variant_params: Sequence[str] = (),
        baseline: str | None = None,
    ) -> Callable[[_Function], _Function]:
        """Register `function(bench, **params)`, which declares the variants for one set of params.

        `params` is a dict of lists (every combination) or a list of dicts, and `presets` replaces it for
        `quick` or `full`. `defaults` are params with one usual value. `choices` bounds what `--param` may
        give. `variant_params` names those that only some variants have: see `Bench.sweep`.
        """
        if callable(name):
            raise InputError("write @suite.benchmark(), with the brackets")
        refuse_unknown("preset", presets or {}, PRESETS)

        def register(function: _Function) -> _Function:
            own_name = name or function.__name__
            if own_name in self.benchmarks:
                raise InputError(f"suite {self.name} has two benchmarks named {own_name}")
            self.benchmarks[own_name] = Benchmark(
                self.name,
                own_name,
                function,
                _checked(params or {}),
                {preset: _checked(grid) for preset, grid in (presets or {}).items()},
                {param: _param_value(param, value) for param, value in (defaults or {}).items()},
                choices or {},
                variant_params,
                baseline,
            )
            return function

        return register


@dataclass(frozen=True)
class Extension:
    suite: str
    benchmark: str
    declare: Declare


def extend(suite: str, benchmark: str) -> Callable[[Declare], Extension]:
    """Add variants to an installed benchmark. They get its `bench.inputs`, its check and its baseline."""
    return lambda function: Extension(suite, benchmark, function)
