"""The one comparison that the page, the API and the command line show."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from ..document import FAULTS
from ..params import format_params
from . import differences
from .judging import Case, Past, Repeats, judge_cases
from .measure import direction, time_ratio
from .sides import Observation, Side, pair
from .thresholds import Thresholds
from .verdicts import VERDICTS

# Reading a whole result is slow, so only the worst cases get their flags, telemetry and command.
MOST_DETAILED = 20


def _obstacle(side: Observation, name: str) -> str | None:
    """Why this result can be in no ratio."""
    metric, _, value, steady, _ = side.measure
    if side.status != "ok":
        return f"the {name} result is {side.status}" + (f": {side.message}" if side.message else "")
    if value is None or steady is None:
        return f"no ratio: the {name} result has no figure"
    return None if value > 0 and steady > 0 else f"no ratio: the {name} {metric} is {min(value, steady):g}"


def _listed(observation: Observation) -> Case:
    place = observation.place
    return dict(
        zip(("suite", "benchmark", "variant", "params", "case_id"), observation.names, strict=True)
    ) | {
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
    if old.measure[:2] != ours.measure[:2]:
        kinds = (*old.measure[:2], *ours.measure[:2])
        return _unjudged(ours, old, "no ratio: the base has {} in {}, the new result {} in {}".format(*kinds))
    assert ours.measure.value and old.measure.value
    ratio = time_ratio(old.measure.value, ours.measure.value, direction(ours.measure.unit))
    if old.conditions == ours.conditions:
        return _unjudged(ours, old, "the base has no history on this device", ratio)
    told = [format_params(side.conditions) or "none stated" for side in (old, ours)]
    return _unjudged(ours, old, "the conditions differ: {}, then {}".format(*told), ratio)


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
    counts = Counter([case["verdict"] for case in cases if case["status"] == "ok"])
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
    counterparts = pair(base.observations, new.observations)
    levelled = (by_level & (past.history.counts > 0)).tolist()
    by_row: dict[int, Case] = {}
    rows, added, broken, missing = [], [], [], []
    for row, (ours, old, has_level) in enumerate(zip(new.observations, counterparts, levelled, strict=True)):
        if ours.status in FAULTS:
            newly = old is None or old.status not in FAULTS
            broken.append(_listed(ours) | {"message": ours.message, "newly": newly})
        if ours.status == "skipped":
            if old and old.status != "skipped":
                missing.append(_listed(ours) | {"message": ours.message})
        elif not has_level and (old is None or old.status == "skipped"):
            added.append(_listed(ours))
        elif reason := _obstacle(ours, "new"):
            by_row[row] = _unjudged(ours, old, reason)
        elif has_level or old is None:
            rows.append(row)
        elif reason := _obstacle(old, "base"):
            by_row[row] = _unjudged(ours, old, reason)
        elif by_level or old.conditions != ours.conditions or old.measure[:2] != ours.measure[:2]:
            by_row[row] = _side_by_side(ours, old)
        else:
            rows.append(row)
    paired = set(map(id, counterparts))
    missing += [
        _listed(old) for old in base.observations if id(old) not in paired and old.status != "skipped"
    ]
    olds = [] if by_level else [old for row in rows if (old := counterparts[row])]
    order, judged = judge_cases(rows, new.observations, olds, past, thresholds, repeats or {})
    # What is wrong or failed comes first, and what has no verdict for another reason after the slower cases.
    first = [row for row, case in by_row.items() if case["status"] != "ok"]
    slower = sum(1 for _ in takewhile(lambda case: case["verdict"] == "slower", judged))
    unjudged = [row for row, case in by_row.items() if case["status"] == "ok"]
    by_row.update(zip(order, judged, strict=True))
    order = [*first, *order[:slower], *unjudged, *order[slower:]]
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
