"""The history of cases on each machine, with its change points."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from warpboard.params import Value, format_value, params_key, value_key
from warpboard.regression.changes import DEPTH, describe_change, find_changes
from warpboard.regression.measure import Measure, direction, measure_of
from warpboard.regression.thresholds import chosen_percent, smallest_change

from .. import clock
from ..tables.history import acknowledgements
from ..tables.runs import STATUSES, cases, results, run_devices, runs
from . import blocks, past
from .branches import PLACE, Branch, find_branch
from .causes import Spot, explain
from .comparisons import read_conditions
from .devices import list_devices
from .paging import read_cursor
from .selection import Selection
from .thresholds import read_thresholds

# A page ends with the case that takes it past this many points.
POINTS_PER_PAGE = 3000
_DETACHED = runs.c.branch.is_(None) & runs.c.provisional
_ACKNOWLEDGED = sa.select(acknowledgements.c.entry_id).where(
    acknowledgements.c.case_id == sa.bindparam("case")
)
# The series of a page share their runs, and the runs of a commit its moment.
_moment = lru_cache(maxsize=8192)(clock.to_iso)


class _Point(NamedTuple):
    device_id: int
    machine: str | None
    conditions_id: int
    entry_id: int
    run_id: int
    position: int
    status: int
    time: float | None
    low: float | None
    high: float | None
    steady: float | None
    public_id: str
    at: int
    commit: str | None
    committed_at: int | None
    provisional: bool


@lru_cache(maxsize=64)
def _points_query(branch: Branch, device_ids: tuple[int, ...] | None) -> sa.Select[Any]:
    # The sum keeps the planner from starting at the device, which has far more rows than a case.
    on_devices = (
        []
        if device_ids is None
        else [sa.or_(sa.false(), *(run_devices.c.device_id + 0 == each for each in device_ids))]
    )
    # The case's index alone decides which rows are wanted, so that the others' pages are never read.
    indexed = results.alias()
    return (
        sa.select(
            *run_devices.c["device_id", "machine"], *results.c["conditions_id", "run_device_id", "run_id"]
        )
        .add_columns(*results.c["position", "status", "time", "time_low", "time_high", "time_trimmed"])
        .add_columns(*runs.c["public_id", "at", "commit", "committed_at", "provisional"])
        .join_from(indexed, run_devices, run_devices.c.id == indexed.c.run_device_id)
        .join(runs, runs.c.id == run_devices.c.run_id)
        .join(results, (results.c.run_id == runs.c.id + 0) & (results.c.position == indexed.c.position))
        .where(indexed.c.case_id == sa.bindparam("case"), branch.condition() | _DETACHED, *on_devices)
        .order_by(PLACE, runs.c.at, results.c.run_device_id)
    )


def _lines(
    connection: sa.Connection, points: Sequence[_Point], provisional: bool
) -> Iterator[tuple[_Point, Measure, list[_Point]]]:
    """One case's points by machine, conditions and metric. Those that are not ok appear in each line."""
    untimed = [(point.run_id, point.position) for point in points if point.time is None and not point.status]
    measures = (
        {place: measure_of(result) for place, result in blocks.read_places(connection, untimed).items()}
        if untimed
        else {}
    )
    machines = defaultdict(list)
    for point in points:
        machines[point[:2]].append(point)
    timed = Measure()
    for found in machines.values():
        if not provisional:
            found = [point for point in found if not point.provisional] or found
        kinds: list[tuple[int, Measure] | None] = []
        for index, point in enumerate(found):
            kind = timed
            if measures and (measure := measures.get((point.run_id, point.position))):
                kind, found[index] = (
                    Measure(*measure[:2]),
                    point._replace(time=measure.value, steady=measure.steady),
                )
            kinds.append(None if point.status else (point.conditions_id, kind))
        for line in dict.fromkeys(filter(None, kinds)) or [(found[-1].conditions_id, timed)]:
            own = [point for point, kind in zip(found, kinds, strict=True) if kind is None or kind == line]
            yield own[0]._replace(conditions_id=line[0]), line[1], own


def _changes(
    connection: sa.Connection, points: Sequence[_Point], threshold: float, acknowledged: set[int], unit: str
) -> list[dict[str, Any]]:
    usable = [
        index for index, point in enumerate(points) if (point.steady or 0) > 0 and not point.provisional
    ]
    logs = np.log([[points[index].steady or 0 for index in usable]])
    resets = (
        [start for start, index in enumerate(usable) if points[index].entry_id in acknowledged]
        if acknowledged
        else []
    )
    if not (found := find_changes(logs, [threshold], [resets]).get(0)):
        return []
    sides = [(points[usable[change.start - 1]], points[usable[change.start]]) for change in found]
    causes = explain(
        connection,
        [(Spot(old.entry_id, old.position), Spot(new.entry_id, new.position)) for old, new in sides],
    )
    return [
        {"index": usable[change.start], "acknowledged": change.start in resets}
        | describe_change(change.before, change.after, direction(unit))
        | cause
        for change, cause in zip(found, causes, strict=True)
    ]


def _shown(point: _Point, timed: bool) -> dict[str, Any]:
    return {
        "run_id": point.public_id,
        "at": _moment(point.at),
        "position": point.position,
        "commit": point.commit,
        "committed_at": point.committed_at and _moment(point.committed_at),
        "status": STATUSES[point.status],
        "value": point.time,
        "time": point.time if timed else None,
        "low": point.low,
        "high": point.high,
        "provisional": point.provisional,
    }


def _in_order(found: Iterable[sa.Row[Any]], after: sa.Row[Any] | None) -> Iterator[sa.Row[Any]]:
    """By name and then params, which are only sorted for the families that a page reaches."""
    families = defaultdict(list)
    for case in found:
        families[case.suite, case.benchmark, case.variant].append(case)
    start = ((after.suite, after.benchmark, after.variant), params_key(after.params)) if after else None
    for name in sorted(families):
        if not start or name >= start[0]:
            by_params = {params_key(case.params): case for case in families[name]}
            yield from (by_params[key] for key in sorted(by_params) if not start or (name, key) > start)


def find_histories(
    connection: sa.Connection,
    selection: Selection,
    limit: int,
    cursor: str | None = None,
    depth: int = DEPTH,
    provisional: bool = False,
) -> dict[str, Any]:
    """The series of up to `limit` cases, each with its newest `depth` points, oldest first."""
    branch, devices = find_branch(connection, selection.branch), selection.find_devices(connection)
    found = selection.find_cases(connection)
    if len(found) > 1 and (selection.devices or not branch.default):
        present = past.cases_among(
            connection, run_devices.c.device_id.in_(devices), branch.condition() | _DETACHED
        )
        found = {case_id: case for case_id, case in found.items() if case_id in present}
    (after,) = read_cursor(cursor, 1) if cursor else (0,)
    waiting = _in_order(found.values(), found.get(after))
    thresholds, known = read_thresholds(connection), read_conditions(connection)
    query = _points_query(branch, tuple(devices) if selection.devices else None)
    items: list[dict[str, Any]] = []
    points_read = cases_shown = 0
    for case in waiting:
        if cases_shown == limit or points_read >= POINTS_PER_PAGE:
            return {"items": items, "next": str(after)}
        after, points = case.id, list(map(_Point._make, connection.execute(query, {"case": case.id}).all()))
        # A case without points costs a search too.
        points_read, cases_shown = points_read + max(len(points), 1), cases_shown + bool(points)
        if not points:
            continue
        acknowledged = set(connection.scalars(_ACKNOWLEDGED, {"case": case.id}))
        threshold = smallest_change(chosen_percent(thresholds, case.suite, case.benchmark))
        names = {name: getattr(case, name) for name in ("suite", "benchmark", "variant", "params")}
        for first, (metric, unit, *_), line in _lines(connection, points, provisional):
            line = line[-depth:]
            items.append(
                names
                | {
                    "case_id": case.id,
                    "device": devices[first.device_id]["label"],
                    "device_id": first.device_id,
                    "machine": first.machine,
                    "conditions": known[first.conditions_id],
                    "metric": metric,
                    "unit": unit,
                    "points": [_shown(point, metric == "time") for point in line],
                    "changes": _changes(connection, line, threshold, acknowledged, unit),
                }
            )
    return {"items": items, "next": None}


def history_choices(connection: sa.Connection, selection: Selection) -> dict[str, Any]:
    """For the filters: the benchmarks, and the variants and params of the chosen or first one."""
    names = sa.select(cases.c.benchmark).group_by(cases.c.benchmark).order_by(sa.func.min(cases.c.id))
    benchmarks = connection.scalars(
        names.where(cases.c.suite.in_(selection.suites)) if selection.suites else names
    ).all()
    family = (
        Selection(selection.suites, selection.benchmarks or benchmarks[:1]).find_cases(connection).values()
    )
    params: defaultdict[str, dict[tuple[int, Value], str]] = defaultdict(dict)
    for case in family:
        for name, value in case.params.items():
            params[name][value_key(value)] = format_value(value)
    return {
        "benchmark": benchmarks,
        "variant": list(dict.fromkeys(case.variant for case in family)),
        "params": {name: [values[key] for key in sorted(values)] for name, values in params.items()},
        "devices": list_devices(connection),
    }
