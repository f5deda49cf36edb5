"""How a variant stands against its benchmark's baseline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .params import value_key
from .units import metric_value

ResultData = Mapping[str, Any]


def speedup(result: ResultData, rival: ResultData) -> float | None:
    """The rival's time over the result's, by the clock that is fair to both."""
    both = result["metrics"].keys() & rival["metrics"].keys()
    end_to_end = any((side.get("protocol") or {}).get("end_to_end") for side in (result, rival))
    metric = "total" if end_to_end and "total" in both else "wall" if "wall" in both else "time"
    ours, theirs = metric_value(result, metric), metric_value(rival, metric)
    return theirs / ours if ours and theirs else None


def _comparable(result: ResultData, rival: ResultData) -> bool:
    ours, theirs = result.get("conditions") or {}, rival.get("conditions") or {}
    if ours == theirs:
        return True
    timers = {ours.get("timer"), theirs.get("timer")}
    same_timer = len(timers) == 1 or "wall" in timers
    return same_timer and all(ours.get(name) == theirs.get(name) for name in ("cache", "clocks"))


def baseline_speedups(results: Sequence[ResultData]) -> list[float | None]:
    """Each result's speed as a multiple of its baseline's on the same device.

    A baseline matches on the params that both have; of several matches, the fastest counts.
    """
    wanted = {result.get("baseline") for result in results}
    families: defaultdict[object, defaultdict[frozenset[str], list[ResultData]]]
    families = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result["variant"] in wanted:
            families[_family(result, result["variant"])][frozenset(result["params"])].append(result)
    indexes: dict[object, dict[object, list[ResultData]]] = {}

    def against_baseline(result: ResultData) -> float | None:
        family = _family(result, result.get("baseline"))
        ratios = []
        for names, rivals in families.get(family, {}).items():
            shared = frozenset(names & result["params"].keys())
            if (index := indexes.get((family, names, shared))) is None:
                index = indexes[family, names, shared] = defaultdict(list)
                for rival in rivals:
                    index[_values(rival, shared)].append(rival)
            matches = index.get(_values(result, shared), [])
            ratios += [speedup(result, rival) for rival in matches if _comparable(result, rival)]
        return min((ratio for ratio in ratios if ratio), default=None)

    return [against_baseline(result) for result in results]


def _family(result: ResultData, variant: str | None) -> object:
    return (result.get("device_id", result["device"]), result["suite"], result["benchmark"], variant)


def _values(result: ResultData, names: frozenset[str]) -> object:
    params = result["params"]
    return frozenset([(name, value_key(params[name])) for name in names])
