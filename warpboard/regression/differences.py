"""What else differs between two runs or two results."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .sides import Place

Difference = dict[str, Any]
# Not the least clock, which a single reading decides.
_TELLING = re.compile("^(?!min_).*(clock|throttl|power_mode)")
# Sampled clocks wander by a step or two.
_CLOCK_TOLERANCE = 0.02


def _differences(base: Mapping[str, Any], new: Mapping[str, Any]) -> list[Difference]:
    return [
        {"name": name, "base": base.get(name), "new": new.get(name)}
        for name in {**base, **new}
        if base.get(name) != new.get(name)
    ]


def between_runs(base: Mapping[str, Any], new: Mapping[str, Any]) -> list[Difference]:
    """The driver, CUDA and library versions of two run documents. A run names only the libraries it used."""
    found = _differences(base.get("environment") or {}, new.get("environment") or {})
    return [each for each in found if None not in (each["base"], each["new"])]


def between_places(pairs: Iterable[tuple[Place, Place]]) -> list[Difference]:
    found: list[Difference] = []
    for both in pairs:
        base, new = ({"device": place.name, "machine": place.machine, **place.properties} for place in both)
        if both[0].model == both[1].model:
            base["device"] = new["device"]
        found += [difference for difference in _differences(base, new) if difference not in found]
    return found


def _state(result: Mapping[str, Any]) -> dict[str, Any]:
    facts = dict.fromkeys(result.get("flags") or (), True) | (result.get("telemetry") or {})
    return {name: value for name, value in facts.items() if _TELLING.search(name)}


def _alike(base: object, new: object) -> bool:
    if isinstance(base, int | float) and isinstance(new, int | float):
        return abs(base - new) <= _CLOCK_TOLERANCE * abs(base)
    # A clock that only one side could read has not changed; a flag or a reason that only one has is news.
    return type(new if base is None else base) in (int, float) or not (base or new)


def between_results(base: Mapping[str, Any], new: Mapping[str, Any]) -> list[Difference]:
    """The clocks and throttling of two results in document form."""
    return [
        found for found in _differences(_state(base), _state(new)) if not _alike(found["base"], found["new"])
    ]
