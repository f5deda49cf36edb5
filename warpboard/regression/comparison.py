"""The one comparison that the page, the API and the command line show."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..params import format_params
from . import differences
from .measure import direction
from .noise import LEAST_NOISE, Floats, History, Levels, learn
from .sides import Observation, Side, pair
from .thresholds import DEFAULT_PERCENT, Thresholds, chosen_percent, smallest_change
from .verdicts import FLOOR_PERCENT, LEAST_FREEDOM, VERDICTS, Evidence, judge

# What two cards of one model are assumed to differ by, as a standard deviation.
BETWEEN_MACHINES = 0.015
# Keeps the exponential finite whatever the figures are.
_LARGEST_LOG = 700.0
# Reading a whole result is slow, so only the worst cases get their flags, telemetry and command.
MOST_DETAILED = 20
_WORST_FIRST = {"slower": 0, "unsure": 1, "faster": 2, "same": 3}
_BROKEN = ("wrong", "failed")
Case = dict[str, Any]
Repeats = Mapping[int, Sequence[float]]


class Past(NamedTuple):
    """A row for each new observation."""

    history: History
    #: True where the history is that of other machines with the same device.
    borrowed: NDArray[np.bool_]


class _Candidate(NamedTuple):
    """A case that gets a verdict."""

    row: int
    new: Observation
    #: None where the base is the level of the history.
    old: Observation | None


def _obstacle(ours: Observation, old: Observation | None) -> str | None:
    """Why there can be no ratio."""
    for name, side in (("new", ours), ("base", old)):
        if side is None:
            continue
        if side.status != "ok":
            return f"the {name} result is {side.status}" + (f": {side.message}" if side.message else "")
        metric, _, value, steady, _ = side.measure
        if value is None or steady is None:
            return f"no ratio: the {name} result has no figure"
        if value <= 0 or steady <= 0:
            return f"no ratio: the {name} {metric} is {min(value, steady):g}"
    if old and old.measure[:2] != ours.measure[:2]:
        return "no ratio: the base has {} in {}, the new result {} in {}".format(
            *old.measure[:2], *ours.measure[:2]
        )
    return None


def _listed(observation: Observation) -> Case:
    place = observation.place
    return {
        **observation.names,
        "device": place.name,
        "device_id": place.device_id,
        "status": observation.status,
    }


def _unjudged(ours: Observation, old: Observation | None, reason: str, ratio: float | None = None) -> Case:
    return _listed(ours) | {
        "position": ours.position,
        "metric": ours.measure.metric,
        "unit": ours.measure.unit,
        "base": old.measure.value if old and old.measure[:2] == ours.measure[:2] else None,
        "new": ours.measure.value,
        "ratio": ratio,
        "interval": None,
        "verdict": "unsure",
        "reason": reason,
        "judged": False,
    }


def _side_by_side(ours: Observation, old: Observation) -> Case:
    """Two results of which neither can be the other's baseline."""
    assert ours.measure.value and old.measure.value
    ratio = (ours.measure.value / old.measure.value) ** (direction(ours.measure.unit) or 1)
    if old.conditions == ours.conditions:
        return _unjudged(ours, old, "the base has no history on this device", ratio)
    told = [format_params(side.conditions) or "none stated" for side in (old, ours)]
    return _unjudged(ours, old, "the conditions differ: {}, then {}".format(*told), ratio)


def _median_variance(count: Floats) -> Floats:
    """Of `count` normal values, as a share of one's; within 4% of the exact figures."""
    return np.where(count <= 2, 1 / count, np.pi / (2 * count + 1))


def _judge_all(
    candidates: Sequence[_Candidate], levels: Levels, past: Past, thresholds: Thresholds, repeats: Repeats
) -> list[Case]:
    rows = [candidate.row for candidate in candidates]
    level, noise, runs, freedom = (column[rows] for column in levels)
    news = [candidate.new for candidate in candidates]
    value, steady, own_error = np.array([ours.measure[2:] for ours in news]).T
    signs = [direction(ours.measure.unit) for ours in news]
    sign = np.array(signs) + (np.array(signs) == 0)
    measurements = np.ones(len(news))
    for index, ours in enumerate(news if repeats else ()):
        if again := repeats.get(ours.position):
            value[index] = steady[index] = np.median([steady[index], *again])
            measurements[index] += len(again)
    borrowed = past.borrowed[rows]
    if candidates[0].old:
        olds = [candidate.old for candidate in candidates if candidate.old]
        base, base_steady, base_error = np.array([old.measure[2:] for old in olds]).T
        places = [(old.place, ours.place) for old, ours in zip(olds, news, strict=True)]
        freedom = freedom * [old.model == ours.model for old, ours in places]
        borrowed = borrowed | [old.machine != ours.machine for old, ours in places]
        base_variance = np.maximum(noise, base_error) ** 2
    else:
        value, base, base_steady = steady, np.exp(level), np.exp(level)
        base_variance = np.where(freedom >= LEAST_FREEDOM, noise, np.maximum(noise, own_error)) ** 2 / runs
    learned = freedom >= LEAST_FREEDOM
    # A run whose own samples scatter more than the history does was disturbed.
    variance = np.maximum(np.maximum(noise, own_error), LEAST_NOISE) ** 2 * _median_variance(measurements)
    variance += base_variance + (borrowed & learned) * BETWEEN_MACHINES**2

    chosen = [chosen_percent(thresholds, ours.names["suite"], ours.names["benchmark"]) for ours in news]
    floors = [FLOOR_PERCENT if percent is None else percent for percent in chosen]
    smallest = {percent: smallest_change(percent) for percent in set(chosen)}
    evidence = Evidence(
        change=sign * (np.log(steady) - np.log(base_steady)),
        error=np.sqrt(variance),
        freedom=np.where(learned, freedom, 1e6),
        floor=np.where(learned, 0, np.log1p(np.array(floors) / 100)),
        threshold=np.array([smallest[percent] for percent in chosen]),
        shown=sign * (np.log(value) - np.log(base)),
    )
    verdicts, low, high = judge(evidence)
    ratios, low, high = np.exp(np.clip([evidence.shown, low, high], -_LARGEST_LOG, _LARGEST_LOG)).tolist()
    columns = (verdicts, base, value, noise, learned, borrowed, past.history.counts[rows], measurements)
    found = []
    for index, (verdict, old, new, sigma, known, lent, count, times) in enumerate(
        zip(*(column.tolist() for column in columns), strict=True)
    ):
        ours, name = news[index], VERDICTS[verdict]
        threshold = DEFAULT_PERCENT if (percent := chosen[index]) is None else percent
        reason = _reason(name, ratios[index], threshold, sigma if known else None, count, floors[index], lent)
        if times > 1:
            reason += f"; median of {times:.0f} processes"
        if not signs[index] and name != "same":
            name, reason = "unsure", f"{ours.measure.unit!r} is neither better nor worse when it grows"
        place = ours.place
        found.append(
            {
                **ours.names,
                "device": place.name,
                "device_id": place.device_id,
                "status": "ok",
                "position": ours.position,
                "metric": ours.measure.metric,
                "unit": ours.measure.unit,
                "base": old,
                "new": new,
                "ratio": ratios[index],
                "interval": (low[index], high[index]),
                "verdict": name,
                "reason": reason,
                "judged": bool(signs[index]),
                "noise": sigma if known else None,
                "history": count,
                "borrowed": lent,
            }
        )
    return found


def _reason(
    verdict: str, ratio: float, threshold: float, noise: float | None, runs: int, floor: float, borrowed: bool
) -> str:
    if noise is None:
        basis = f"the {floor:g}% floor and the samples' noise, with {'too little' if runs else 'no'} history"
    else:
        basis = f"the {100 * noise:.2f}% noise of {runs} runs"
    if borrowed:
        basis += ", borrowed from other machines" + (" and widened" if noise else "")
    if verdict == "same":
        return (
            f"under the {threshold:g}% threshold" if abs(ratio - 1) * 100 <= threshold else f"within {basis}"
        )
    return f"not clear of {basis}" if verdict == "unsure" else f"beyond {basis}"


def _add_details(
    cases: Mapping[int, Case], base: Side, new: Side, counterparts: Sequence[Observation | None]
) -> None:
    olds = [counterparts[row] for row in cases]
    old_results = iter(base.read([old for old in olds if old]))
    results = new.read([new.observations[row] for row in cases])
    for case, old, result in zip(cases.values(), olds, results, strict=True):
        case["telemetry"] = differences.between_results(next(old_results), result) if old else []
        case["flags"], case["reproduce"] = result.get("flags", {}), result.get("reproduce")


def _summary(cases: Sequence[Case], broken: Sequence[Case]) -> dict[str, Any]:
    counts = Counter(case["verdict"] for case in cases)
    logs = [math.log(case["ratio"]) for case in cases if case["judged"]]
    statuses = Counter(case["status"] for case in broken)
    failures = [
        f"{count} {name}" for name, count in {"slower": counts["slower"], **statuses}.items() if count
    ]
    if not logs:
        failures.append("nothing could be compared")
    return {
        "passed": not failures,
        "failures": failures,
        "geomean": math.exp(math.fsum(logs) / len(logs)) if logs else None,
        "compared": len(logs),
        "counts": {verdict: counts[verdict] for verdict in VERDICTS},
    }


def _named(header: Mapping[str, Any]) -> dict[str, Any]:
    return {name: header.get(name) for name in ("id", "name", "started_at", "source")}


def compare(
    base: Side, new: Side, past: Past, by_level: bool, thresholds: Thresholds, repeats: Repeats | None = None
) -> dict[str, Any]:
    """Judge `new` against `base` or, `by_level`, against the level of `past`, whose newest run is `base`.

    `repeats` holds further steady figures of new results, by position.
    """
    levels, counts = learn(past.history), past.history.counts.tolist()
    counterparts = pair(base.observations, new.observations)
    by_row: dict[int, Case] = {}
    candidates, added, broken, missing = [], [], [], []
    for row, (ours, old) in enumerate(zip(new.observations, counterparts, strict=True)):
        levelled = by_level and counts[row] > 0
        if ours.status in _BROKEN:
            newly = old is None or old.status not in _BROKEN
            broken.append(_listed(ours) | {"message": ours.message, "newly": newly})
        if ours.status == "skipped":
            if old and old.status != "skipped":
                missing.append(_listed(ours) | {"message": ours.message})
        elif not levelled and (old is None or old.status == "skipped"):
            added.append(_listed(ours))
        elif reason := _obstacle(ours, None if levelled else old):
            by_row[row] = _unjudged(ours, old, reason)
        elif old and not levelled and (by_level or old.conditions != ours.conditions):
            by_row[row] = _side_by_side(ours, old)
        else:
            candidates.append(_Candidate(row, ours, None if levelled else old))
    paired = set(map(id, counterparts))
    missing += [
        _listed(old) for old in base.observations if id(old) not in paired and old.status != "skipped"
    ]
    if candidates:
        judged = _judge_all(candidates, levels, past, thresholds, repeats or {})
        by_row.update(zip([candidate.row for candidate in candidates], judged, strict=True))
    order = sorted(by_row, key=lambda row: _rank(by_row[row]))
    cases = [by_row[row] for row in order]
    worst = {row: by_row[row] for row in order[:MOST_DETAILED] if by_row[row]["verdict"] != "same"}
    _add_details(worst, base, new, counterparts)
    places = {
        (old.place, ours.place): None for ours, old in zip(new.observations, counterparts, strict=True) if old
    }
    environment = differences.between_runs(base.header, new.header) if base.observations else []
    return {
        "base": _named(base.header),
        "new": _named(new.header),
        **_summary(cases, broken),
        "broken": sorted(broken, key=lambda case: not case["newly"]),
        "added": added,
        "missing": missing,
        "environment": environment + differences.between_places(places),
        "cases": cases,
    }


def _rank(case: Case) -> tuple[int, float]:
    if case["status"] != "ok":
        return -1, 0.0
    ratio = case["ratio"] or 0.0
    return _WORST_FIRST[case["verdict"]], ratio if case["verdict"] == "faster" else -ratio
