"""Reads a page of cases' results, and parts them into the lines of a history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from warpboard.params import params_key
from warpboard.regression.measure import Measure, measure_of

from ..tables.history import acknowledgements
from ..tables.runs import results, run_devices, runs
from . import blocks
from .branches import DEFAULT, PLACE, default_branches, on_branch
from .entries import entries_with
from .paging import read_cursor
from .runs import find_run
from .selection import Selection
from .statements import ZERO, among

# A page ends with the case that takes it past this many points.
POINTS_PER_PAGE = 3000
_DETACHED = runs.c.branch.is_(None) & runs.c.provisional
_TIME = Measure()


class Point(NamedTuple):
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


class Line(NamedTuple):
    """A case on one machine, under one set of conditions and by one metric."""

    case: sa.Row[Any]
    conditions_id: int
    measure: Measure
    points: list[Point]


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


def read_page(
    connection: sa.Connection, selection: Selection, device_ids: list[int], limit: int, cursor: str | None
) -> tuple[list[tuple[sa.Row[Any], list[Point]]], str | None]:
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
    page: list[tuple[sa.Row[Any], list[Point]]] = []
    points_read = 0
    for case in _in_order(found.values(), last_shown):
        if len(page) == limit or points_read >= POINTS_PER_PAGE:
            return page, str(after)
        entry_ids = [entry_id for held, entries in groups if case.id in held for entry_id in entries]
        wanted = {"case": case.id, "devices": device_ids, "entries": entry_ids}
        if points := list(map(Point._make, connection.execute(query, wanted).all())):
            page.append((case, points))
        # A case without points costs a search too.
        after, points_read = case.id, points_read + max(len(points), 1)
    return page, None


def _measure_untimed(connection: sa.Connection, points: list[Point]) -> dict[blocks.Place, Measure]:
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


def lines_of(
    connection: sa.Connection, case: sa.Row[Any], points: list[Point], provisional: bool, depth: int
) -> Iterator[Line]:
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
            yield Line(case, *line, own[-depth:])
