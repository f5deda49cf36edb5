"""The latest result of each selected case, with everything that a chart needs to know of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from warpboard.units import rates

from .. import clock
from ..database import in_lists
from ..tables.runs import STATUSES, cases, latest, results, run_devices, runs
from . import blocks
from .branches import default_branches, on_branch
from .latest import PREFERRED, best_results
from .paging import cut, read_cursor
from .runs import find_run
from .selection import Selection

Point = dict[str, Any]
#: How many cases one statement asks about.
FEWEST_CASES, MOST_CASES = 50, 1000
_OFTEN_EQUAL = ("suite", "benchmark", "variant", "params", "work", "conditions", "protocol", "reproduce")
_OF_RESULT = tuple(results.c["run_device_id", "status", "sample_count", "time", "time_low", "time_high"])
_ORIGINS = (
    sa.select(*run_devices.c["id", "device_id", "machine"])
    .add_columns(*runs.c["public_id", "at", "commit", "branch", "provisional"])
    .join_from(run_devices, runs)
    .where(run_devices.c.id.in_(sa.bindparam("entries", expanding=True)))
)


class _Row(NamedTuple):
    """The columns of `latest`, and then `_OF_RESULT`."""

    case_id: int
    device_id: int
    conditions_id: int
    standing: int
    at: int
    run_id: int
    position: int
    entry_id: int
    status: int
    sample_count: int
    time: float | None
    time_low: float | None
    time_high: float | None


def _candidates(connection: sa.Connection, selection: Selection, case_ids: Sequence[int]) -> sa.Subquery:
    among = results.c.case_id.in_(case_ids)
    if selection.runs:
        run_ids = [find_run(connection, public_id).id for public_id in selection.runs]
        return best_results(sa.true(), among, results.c.run_id.in_(run_ids)).subquery()
    if selection.branch is not None and selection.branch not in default_branches(connection):
        return best_results(sa.true(), among, on_branch(connection, selection.branch)).subquery()
    return sa.select(latest).where(latest.c.case_id.in_(case_ids)).subquery()


def _current(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Of sorted rows. A skip or a failure under other conditions gives way to a result that outranks it."""
    for _, rivals in groupby(rows, itemgetter(0, 1)):
        group = list(rivals)
        best = group[0] if len(group) == 1 else max(group, key=attrgetter("standing", "at", "run_id"))
        yield from (row for row in group if row is best or STATUSES[row.status] == "ok")


def _key(row: _Row) -> tuple[int, ...]:
    return row[:3]


def find_points(
    connection: sa.Connection,
    selection: Selection,
    limit: int | None = None,
    cursor: str | None = None,
    lean: bool = False,
) -> tuple[list[Point], str | None]:
    """Points, and the cursor of the next page. A point is a result in document form, without samples, plus
    its device, its run, its time's quartiles and its rates.

    `lean` points are for keeping: they lack telemetry, and share the parts in which a case's are equal.
    """
    after = read_cursor(cursor, 3) if cursor else (0, 0, 0)
    devices = selection.find_devices(connection)
    waiting = [case_id for case_id in selection.find_case_ids(connection) if case_id >= after[0]]
    # As many as fill the page if every device has every case.
    at_once = max((limit or len(waiting)) // max(len(devices), 1) + 2, FEWEST_CASES)
    rows: list[_Row] = []
    for case_ids in in_lists(waiting, min(at_once, MOST_CASES)):
        best = _candidates(connection, selection, case_ids)
        query = sa.select(best, *_OF_RESULT).join_from(
            best, results, (results.c.run_id == best.c.run_id) & (results.c.position == best.c.position)
        )
        if selection.devices:
            query = query.where(best.c.device_id.in_(devices))
        found = sorted(map(_Row._make, connection.execute(query).all()))
        rows += [row for row in _current(found) if row[:3] > after]
        if limit and len(rows) > limit:
            break
    page, following = cut(rows, limit or len(rows), _key)
    return _points(connection, page, devices, lean), following


def _origins(
    connection: sa.Connection, entry_ids: Sequence[int], devices: dict[int, dict[str, Any]]
) -> Iterator[tuple[int, Point]]:
    """What the points of each entry have in common."""
    for some in in_lists(entry_ids):
        for entry in connection.execute(_ORIGINS, {"entries": some}):
            device = devices[entry.device_id]
            yield (
                entry.id,
                {
                    "device": device["label"],
                    "device_id": device["id"],
                    "device_kind": device["kind"],
                    "example": device["example"],
                    "machine": entry.machine,
                    "run_id": entry.public_id,
                    "at": clock.to_iso(entry.at),
                    "commit": entry.commit,
                    "branch": entry.branch,
                    "provisional": entry.provisional,
                },
            )


def _make_lean(point: Point, sibling: Point) -> None:
    point.pop("telemetry", None)
    for name in _OFTEN_EQUAL:
        if (part := sibling.get(name)) and part == point.get(name):
            point[name] = part


def _points(
    connection: sa.Connection, rows: Sequence[_Row], devices: dict[int, dict[str, Any]], lean: bool = False
) -> list[Point]:
    origins = dict(_origins(connection, list({row.entry_id for row in rows}), devices))
    by_place = {(row.run_id, row.position): row for row in rows}
    points: dict[blocks.Place, Point] = {}
    siblings: dict[int, Point] = {}
    for place, point in blocks.each_place(connection, by_place):
        case_id, _, _, standing, _, _, position, entry_id, _, count, time, low, high = by_place[place]
        point.update(
            origins[entry_id],
            position=position,
            # Shown only because the branch has no clean result for the case.
            stand_in=not standing & PREFERRED,
            sample_count=count,
            time=time,
            time_low=low,
            time_high=high,
            rates=rates(point),
        )
        if lean:
            _make_lean(point, siblings.setdefault(case_id, point))
        points[place] = point
    return [points[place] for place in by_place]


def run_points(
    connection: sa.Connection, run: sa.Row[Any], *where: sa.ColumnElement[bool], limit: int | None = None
) -> list[Point]:
    """One run's results in its own order. `where` may ask about `results` and `cases`."""
    series = (results.c.case_id, run_devices.c.device_id, results.c.conditions_id)
    rank = (sa.literal(PREFERRED), sa.literal(run.at), results.c.run_id, results.c.position)
    query = (
        sa.select(*series, *rank, *_OF_RESULT)
        .join_from(results, run_devices, run_devices.c.id == results.c.run_device_id)
        .join(cases, cases.c.id == results.c.case_id)
        .where(results.c.run_id == run.id, *where)
    )
    rows = connection.execute(query.order_by(results.c.position).limit(limit)).all()
    return _points(connection, list(map(_Row._make, rows)), Selection().find_devices(connection))
