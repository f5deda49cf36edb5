"""The one comparison that the page, the API and the command line show."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..document import FAULTS
from ..params import format_params
from . import differences
from .cases import Case, Cases, make_cases
from .judging import Judged, Past, Repeats, judge_cases
from .measure import direction, time_ratio
from .noise import Bools
from .sides import Side, pair
from .thresholds import Thresholds
from .verdicts import SAME, SLOWER, VERDICTS

# Reading a whole result is slow, so only the worst cases get their flags, telemetry and command.
MOST_DETAILED = 20
Counterparts = Sequence[int | None]


def _obstacle(side: Side, row: int, name: str) -> str | None:
    """Why this result can be in no ratio."""
    if (status := side.statuses[row]) != "ok":
        return f"the {name} result is {status}" + (f": {side.messages[row]}" if side.messages[row] else "")
    if math.isnan(least := side.figures[:2, row].min()):
        return f"no ratio: the {name} result has no figure"
    return None if least > 0 else f"no ratio: the {name} {side.kinds[row][0]} is {least:g}"


def _listed(side: Side, row: int) -> Case:
    names, place = side.names[side.cases[row]], side.places[row]
    return {
        **dict(zip(("suite", "benchmark", "variant", "params", "case_id"), names, strict=True)),
        "device": place.name,
        "device_id": place.device_id,
        "status": side.statuses[row],
    }


def _why_no_verdict(base: Side, old: int | None, new: Side, row: int) -> tuple[str, float | None]:
    """The reason, and the ratio if the two results can at least stand side by side."""
    if reason := _obstacle(new, row, "new"):
        return reason, None
    assert old is not None
    if reason := _obstacle(base, old, "base"):
        return reason, None
    if base.kinds[old] != new.kinds[row]:
        kinds = (*base.kinds[old], *new.kinds[row])
        return "no ratio: the base has {} in {}, the new result {} in {}".format(*kinds), None
    ratio = time_ratio(float(base.figures[0, old]), float(new.figures[0, row]), direction(new.kinds[row][1]))
    both = base.conditions[old], new.conditions[row]
    if both[0] == both[1]:
        return "the base has no history on this device", ratio
    told = [format_params(conditions) or "none stated" for conditions in both]
    return "the conditions differ: {}, then {}".format(*told), ratio


def _unjudged(base: Side, old: int | None, new: Side, row: int) -> Case:
    (reason, ratio), (metric, unit) = _why_no_verdict(base, old, new, row), new.kinds[row]
    return _listed(new, row) | {
        "position": new.positions[row],
        "metric": metric,
        "unit": unit,
        "base": base.value(old) if old is not None and base.kinds[old] == (metric, unit) else None,
        "new": new.value(row),
        "ratio": ratio,
        "interval": None,
        "verdict": "unsure",
        "reason": reason,
        "judged": False,
    }


def _fairly_paired(base: Side, new: Side, counterparts: Counterparts) -> list[bool]:
    """Which new rows have a counterpart that can be their baseline."""
    positive = base.positive().tolist()
    return [
        old is not None and positive[old] and base.kinds[old] == kind and base.conditions[old] == conditions
        for old, kind, conditions in zip(counterparts, new.kinds, new.conditions, strict=True)
    ]


def _set_aside(
    base: Side, new: Side, counterparts: Counterparts, rows: Sequence[int], levelled: Bools
) -> tuple[dict[int, Case], dict[str, list[Case]]]:
    """Of the new rows that cannot be judged: the cases by row, and the broken, added and missing ones."""
    cases, broken, added, missing = {}, [], [], []
    for row in rows:
        old, status = counterparts[row], new.statuses[row]
        before = "skipped" if old is None else base.statuses[old]
        if status in FAULTS:
            broken.append(_listed(new, row) | {"message": new.messages[row], "newly": before not in FAULTS})
        if status == "skipped":
            if before != "skipped":
                missing.append(_listed(new, row) | {"message": new.messages[row]})
        elif before == "skipped" and not levelled[row]:
            added.append(_listed(new, row))
        else:
            cases[row] = _unjudged(base, old, new, row)
    unpaired = sorted(set(range(len(base.cases))).difference(counterparts))
    missing += [_listed(base, old) for old in unpaired if base.statuses[old] != "skipped"]
    broken.sort(key=lambda case: not case["newly"])
    return cases, {"broken": broken, "added": added, "missing": missing}


def _add_details(cases: Mapping[int, Case], base: Side, new: Side, counterparts: Counterparts) -> None:
    olds = [old for row in cases if (old := counterparts[row]) is not None]
    old_results = dict(zip(olds, base.read(olds), strict=True))
    for (row, case), result in zip(cases.items(), new.read(list(cases)), strict=True):
        old = counterparts[row]
        case["telemetry"] = [] if old is None else differences.between_results(old_results[old], result)
        case["flags"], case["reproduce"] = result.get("flags", {}), result.get("reproduce")


def _environment(base: Side, new: Side, counterparts: Counterparts) -> list[differences.Difference]:
    places = {
        (base.places[old], place): None
        for old, place in zip(counterparts, new.places, strict=True)
        if old is not None
    }
    return differences.between_runs(base.header, new.header) + differences.between_places(places)


def _summary(judged: Judged, unjudged: int, broken: Sequence[Case]) -> dict[str, Any]:
    counts = dict(zip(VERDICTS, np.bincount(judged.verdicts, minlength=len(VERDICTS)).tolist(), strict=True))
    counts["unsure"] += unjudged
    logs = np.log(judged.ratio[judged.directed]).tolist()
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
        "counts": counts,
    }


def _named(header: Mapping[str, Any]) -> dict[str, Any]:
    return {name: header.get(name) for name in ("id", "name", "started_at", "source")}


def compare(
    base: Side, new: Side, past: Past, by_level: bool, thresholds: Thresholds, repeats: Repeats | None = None
) -> dict[str, Any]:
    """Judge `new` against `base` or, `by_level`, against the level of `past`, whose newest run is `base`.

    `repeats` holds further steady figures of new results, by position.
    """
    counterparts = pair(base, new)
    levelled = by_level & (past.history.counts > 0)
    fit = new.positive() & (levelled if by_level else np.array(_fairly_paired(base, new, counterparts), bool))
    rows = np.flatnonzero(fit)
    against = None if by_level else (base, np.array([counterparts[row] for row in rows.tolist()], np.int64))
    judged = judge_cases(new, rows, against, past, thresholds, repeats or {})
    aside, lists = _set_aside(base, new, counterparts, np.flatnonzero(~fit).tolist(), levelled)
    changed = int(np.count_nonzero(judged.verdicts != SAME))
    slower = int(np.count_nonzero(judged.verdicts == SLOWER))
    made = list(
        zip(judged.rows[:changed].tolist(), make_cases(new, judged.take(slice(changed))), strict=True)
    )
    # What is wrong or failed comes first, and what has no verdict for another reason after the slower cases.
    faulty = [(row, case) for row, case in aside.items() if case["status"] != "ok"]
    unjudged = [(row, case) for row, case in aside.items() if case["status"] == "ok"]
    first = [*faulty, *made[:slower], *unjudged, *made[slower:]]
    _add_details(dict(first[:MOST_DETAILED]), base, new, counterparts)
    return {
        "base": _named(base.header),
        "new": _named(new.header),
        **_summary(judged, len(unjudged), lists["broken"]),
        **lists,
        "devices": sorted({place.name for place in set(new.places)}),
        "environment": _environment(base, new, counterparts),
        "cases": Cases([case for _, case in first], new, judged.take(slice(changed, None))),
    }
