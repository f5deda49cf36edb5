"""Points by their params: grouping, showing, and telling settings from the problem."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any, TypeGuard, TypeVar

from warpboard.params import Params, Value, format_value, value_key
from warpboard.units import format_size

from .point import CaseParams, Point

#: Params that say how much of the machine a call gets, as people spell them.
RESOURCE = re.compile(
    r"(n|num)?_?(grid(_?(size|dim))?|blocks|block_?(size|dim)|threads|warps|streams|workers|cores|ranks|gpus)",
    re.IGNORECASE,
)
#: Variants that count their work in slightly different ways still do the same.
SAME_WORK = 0.01
_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: defaultdict[_Key, list[_Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)


def show_value(value: Value) -> str:
    return format_value(value) if isinstance(value, str | bool) else format_size(value)


def show_params(params: Mapping[str, Value]) -> str:
    """Equal neighbours are named together: `m=n=k=4096`."""
    return _show_params(tuple(params), *params.values())


@lru_cache(maxsize=4096, typed=True)
def _show_params(names: tuple[str, ...], *values: Value) -> str:
    params = dict(zip(names, values, strict=True))
    return "".join(
        f"{name}="
        if following and is_number(params[name]) and value_key(params[following]) == value_key(params[name])
        else f"{name}={show_value(params[name])} "
        for name, following in zip(names, [*names[1:], ""], strict=False)
    ).rstrip()


def without(point: Point, names: Iterable[str]) -> CaseParams:
    params: CaseParams = point.params
    return params.without(frozenset(names))


def by_params(points: Iterable[Point], hidden: Iterable[str]) -> dict[Any, list[Point]]:
    """Grouped by the params that are not `hidden`, under a key that sorts."""
    names = frozenset(hidden)
    return grouped(points, lambda point: point.params.without(names).key)


def distinct_params(points: Iterable[Point]) -> Collection[CaseParams]:
    """Far fewer than the points, as a rule. Equal ones may occur twice."""
    params = list(map(attrgetter("params"), points))
    return dict(zip(map(id, params), params, strict=True)).values()


def param_values(points: Iterable[Point]) -> dict[str, list[Value]]:
    """Each param's distinct values, in order."""
    distinct = distinct_params(points)
    found: dict[str, list[Value]] = {name: [] for name in dict.fromkeys(chain.from_iterable(distinct))}
    for name, (_, value) in sorted(dict.fromkeys(chain.from_iterable(params.key for params in distinct))):
        found[name].append(value)
    return found


def constant_params(points: Iterable[Point]) -> Params:
    first, *others = distinct_params(points) or [CaseParams({})]
    return {
        name: value
        for name, value in first.items()
        if all(name in other and value_key(other[name]) == value_key(value) for other in others)
    }


def settings_of(points: Sequence[Point]) -> frozenset[str]:
    """The params of one benchmark that tune a variant, and leave the problem as it is.

    They name a resource, or only some variants of a run have them; and the work does not follow them.
    """
    spellings = set(map(frozenset, distinct_params(points)))
    found = set(filter(RESOURCE.fullmatch, frozenset().union(*spellings)))
    for run in grouped(points, attrgetter("run.id")).values() if len(spellings) > 1 else ():
        by_variant = [
            set().union(*distinct_params(group)) for group in grouped(run, attrgetter("variant")).values()
        ]
        found |= set.union(*by_variant) - set.intersection(*by_variant)

    def keeps_work(name: str) -> bool:
        sweeps = grouped(filter(attrgetter("work"), points), lambda p: (p.run.id, without(p, [name]).key))
        for rivals in sweeps.values():
            own = grouped((point for point in rivals if name in point.params), attrgetter("variant"))
            plain = next((point for point in rivals if name not in point.params), None)
            for first, *rest in own.values():
                if any(point.work != first.work for point in rest):
                    return False
                if plain and not RESOURCE.fullmatch(name) and abs(first.work_ratio(plain) - 1) > SAME_WORK:
                    return False
        return True

    return frozenset(filter(keeps_work, found))
