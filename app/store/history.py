"""The history of cases on each machine, with its change points."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from warpboard.params import Value, format_value, params_key, value_key
from warpboard.regression.changes import DEPTH, Change, describe_change, find_changes
from warpboard.regression.measure import Measure, direction, measure_of
from warpboard.regression.thresholds import chosen_percent, smallest_change

from .. import clock
from ..tables.history import acknowledgements
from ..tables.runs import STATUSES, cases, results, run_devices, runs
from . import blocks
from .branches import DEFAULT, PLACE, default_branches, on_branch
from .causes import Spot, explain
from .devices import list_devices
from .entries import entries_with
from .paging import read_cursor
from .runs import find_run
from .selection import Selection
from .sides import read_conditions
from .statements import ZERO, among
from .thresholds import read_thresholds

# A page ends with the case that takes it past this many points.
POINTS_PER_PAGE = 3000
_DETACHED = runs.c.branch.is_(None) & runs.c.provisional
_TIME = Measure()
# The series of a page share their runs, and the runs of a commit its moment.
_moment = lru_cache(maxsize=4096)(clock.to_iso)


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
    acknowledged_at: int | None


class _Line(NamedTuple):
    """A case on one machine, under one set of conditions and by one metric."""

    case: sa.Row[Any]
    conditions_id: int
    measure: Measure
    points: list[_Point]


_CASE, _ENTRY = results.c["case_id", "run_device_id"]
_POINTS = (
    sa.select(*run_devices.c["device_id", "machine"], results.c.conditions_id, _ENTRY)
    .add_columns(*results.c["run_id", "position", "status", "time", "time_low", "time_high", "time_trimmed"])
    .add_columns(*runs.c["public_id", "at", "commit", "committed_at", "provisional"], acknowledgements.c.at)
    # A branch or a device has far more rows than a case, so the search must start at the case.
    .join_from(results, run_devices, run_devices.c.id == _ENTRY + ZERO)
    .join(runs, runs.c.id == run_devices.c.run_id + ZERO)
    .outerjoin(
        acknowledgements, (acknowledgements.c.entry_id == _ENTRY) & (acknowledgements.c.case_id == _CASE)
    )
    .where(sa.bindparam("case") == _CASE)
    .order_by(PLACE, runs.c.at, _ENTRY)
)
_POINTS_OF_ENTRIES = _POINTS.where(among(_ENTRY, "entries"))
_DEFAULT_POINTS = _POINTS.where(
    DEFAULT.condition() | _DETACHED, among(run_devices.c.device_id + ZERO, "devices")
)


def _chosen_runs(connection: sa.Connection, selection: Selection) -> sa.ColumnElement[bool]:
    if selection.runs:
        return among(runs.c.id, [find_run(connection, public_id).id for public_id in selection.runs])
    return on_branch(connection, selection.branch) | _DETACHED


def _read_page(
    connection: sa.Connection, selection: Selection, device_ids: list[int], limit: int, cursor: str | None
) -> tuple[list[tuple[sa.Row[Any], list[_Point]]], str | None]:
    """Up to `limit` cases with their points, and the cursor of the next page."""
    found = selection.find_cases(connection)
    (after,) = read_cursor(cursor, 1) if cursor else (0,)
    query, last_shown, groups = _DEFAULT_POINTS, found.get(after), []
    other_branch = selection.branch and selection.branch not in default_branches(connection)
    # Finding a device's entries costs about as much as sifting one case's results without them.
    if selection.runs or other_branch or (selection.devices and len(found) > 1):
        on_devices = run_devices.c.device_id.in_(device_ids) if selection.devices else sa.true()
        groups = entries_with(connection, set(found), on_devices, _chosen_runs(connection, selection))
        query, found = _POINTS_OF_ENTRIES, {case_id: found[case_id] for held, _ in groups for case_id in held}
    page: list[tuple[sa.Row[Any], list[_Point]]] = []
    points_read = 0
    for case in _in_order(found.values(), last_shown):
        if len(page) == limit or points_read >= POINTS_PER_PAGE:
            return page, str(after)
        entry_ids = [entry_id for held, entries in groups if case.id in held for entry_id in entries]
        wanted = {"case": case.id, "devices": device_ids, "entries": entry_ids}
        if points := list(map(_Point._make, connection.execute(query, wanted).all())):
            page.append((case, points))
        # A case without points costs a search too.
        after, points_read = case.id, points_read + max(len(points), 1)
    return page, None


def _measure_untimed(connection: sa.Connection, points: list[_Point]) -> dict[blocks.Place, Measure]:
    """Fills in the figures of good results that have no time, and says which metric each is."""
    untimed = {
        (point.run_id, point.position): index
        for index, point in enumerate(points)
        if point.time is None and not point.status
    }
    measures = {}
    for place, result in blocks.each_place(connection, untimed):
        measure, index = measure_of(result), untimed[place]
        measures[place] = Measure(measure.metric, measure.unit)
        points[index] = points[index]._replace(time=measure.value, steady=measure.steady)
    return measures


def _lines(
    connection: sa.Connection, case: sa.Row[Any], points: list[_Point], provisional: bool, depth: int
) -> Iterator[_Line]:
    """Points that are not ok appear in each line of their machine."""
    measures, machines = _measure_untimed(connection, points), defaultdict(list)
    for point in points:
        machines[point.device_id, point.machine].append(point)
    for found in machines.values():
        if not provisional:
            found = [point for point in found if not point.provisional] or found
        kinds = [
            None
            if point.status
            else (point.conditions_id, measures.get((point.run_id, point.position), _TIME))
            for point in found
        ]
        for line in dict.fromkeys(filter(None, kinds)) or [(found[-1].conditions_id, _TIME)]:
            own = [point for point, kind in zip(found, kinds, strict=True) if kind is None or kind == line]
            yield _Line(case, *line, own[-depth:])


def _steps(lines: Sequence[_Line], thresholds: Mapping[str, float]) -> Iterator[tuple[int, int, int, Change]]:
    """Each change, after the indexes of its line and of the points on either side of it."""
    by_length = defaultdict(list)
    for number, line in enumerate(lines):
        usable = {
            index: point
            for index, point in enumerate(line.points)
            if (point.steady or 0) > 0 and not point.provisional
        }
        by_length[len(usable)].append((number, usable))
    for alike in by_length.values():
        logs = np.log([[point.steady or 0 for point in usable.values()] for _, usable in alike])
        smallest = [
            smallest_change(
                chosen_percent(thresholds, lines[number].case.suite, lines[number].case.benchmark)
            )
            for number, _ in alike
        ]
        resets = [
            [start for start, point in enumerate(usable.values()) if point.acknowledged_at is not None]
            for _, usable in alike
        ]
        for row, changes in find_changes(logs, smallest, resets).items():
            number, indexes = alike[row][0], list(alike[row][1])
            yield from (
                (number, indexes[change.start - 1], indexes[change.start], change) for change in changes
            )


def _changes(connection: sa.Connection, lines: Sequence[_Line]) -> list[list[dict[str, Any]]]:
    """Those of each line, with their possible causes."""
    steps = list(_steps(lines, read_thresholds(connection)))
    sides = [(lines[number].points[last], lines[number].points[first]) for number, last, first, _ in steps]
    spots = [(Spot(old.entry_id, old.position), Spot(new.entry_id, new.position)) for old, new in sides]
    found: list[list[dict[str, Any]]] = [[] for _ in lines]
    for (number, _, index, change), cause in zip(
        steps, explain(connection, spots) if spots else (), strict=True
    ):
        line = lines[number]
        found[number].append(
            {"index": index, "acknowledged": line.points[index].acknowledged_at is not None}
            | describe_change(change.before, change.after, direction(line.measure.unit))
            | cause
        )
    return found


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
    devices = selection.find_devices(connection)
    page, following = _read_page(connection, selection, list(devices), limit, cursor)
    lines = [line for case, points in page for line in _lines(connection, case, points, provisional, depth)]
    known = read_conditions(connection)
    items = [
        {
            "suite": case.suite,
            "benchmark": case.benchmark,
            "variant": case.variant,
            "params": case.params,
            "case_id": case.id,
            "device": devices[points[0].device_id]["label"],
            "device_id": points[0].device_id,
            "machine": points[0].machine,
            "conditions": known[conditions_id],
            "metric": measure.metric,
            "unit": measure.unit,
            "points": [_shown(point, measure.metric == "time") for point in points],
            "changes": changes,
        }
        for (case, conditions_id, measure, points), changes in zip(
            lines, _changes(connection, lines), strict=True
        )
    ]
    return {"items": items, "next": following}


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
