"""The latest result of each selected case, with everything that a chart needs to know of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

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


def _candidates(connection: sa.Connection, selection: Selection, case_ids: Sequence[int]) -> sa.Subquery:
    among = results.c.case_id.in_(case_ids)
    if selection.runs:
        run_ids = [find_run(connection, public_id).id for public_id in selection.runs]
        return best_results(sa.true(), among, results.c.run_id.in_(run_ids)).subquery()
    if selection.branch is not None and selection.branch not in default_branches(connection):
        return best_results(sa.true(), among, on_branch(connection, selection.branch)).subquery()
    return sa.select(latest).where(latest.c.case_id.in_(case_ids)).subquery()


def _current(rows: Sequence[sa.Row[Any]]) -> Iterator[sa.Row[Any]]:
    """A skip or a failure under other conditions gives way to a result that outranks it."""
    rivals = defaultdict(list)
    for row in rows:
        rivals[row.case_id, row.device_id].append(row)
    for group in rivals.values():
        best = max(group, key=lambda row: (row.standing, row.at, row.run_id))
        yield from (row for row in group if row is best or STATUSES[row.status] == "ok")


def _key(row: sa.Row[Any]) -> tuple[int, ...]:
    return (row.case_id, row.device_id, row.conditions_id)


def find_points(
    connection: sa.Connection, selection: Selection, limit: int | None = None, cursor: str | None = None
) -> tuple[list[Point], str | None]:
    """Points, and the cursor of the next page. A point is a result in document form, without samples, plus
    its device, its run, its time's quartiles and its rates."""
    after = read_cursor(cursor, 3) if cursor else (0, 0, 0)
    devices = selection.find_devices(connection)
    rows: list[sa.Row[Any]] = []
    for case_ids in in_lists(
        [case_id for case_id in selection.find_case_ids(connection) if case_id >= after[0]], 1000
    ):
        best = _candidates(connection, selection, case_ids)
        query = (
            sa.select(
                best,
                runs.c.public_id,
                runs.c.commit,
                runs.c.branch,
                runs.c.provisional,
                run_devices.c.machine,
            )
            .add_columns(*results.c["status", "sample_count", "time", "time_low", "time_high"])
            .join_from(
                best, results, (results.c.run_id == best.c.run_id) & (results.c.position == best.c.position)
            )
            .join(runs, runs.c.id == best.c.run_id)
            .join(run_devices, run_devices.c.id == results.c.run_device_id)
        )
        if selection.devices:
            query = query.where(best.c.device_id.in_(devices))
        found = connection.execute(query).all()
        rows += sorted((row for row in _current(found) if _key(row) > after), key=_key)
        if limit and len(rows) > limit:
            break
    page, following = cut(rows, limit or len(rows), _key)
    return _points(connection, page, devices), following


def _points(
    connection: sa.Connection, rows: Sequence[sa.Row[Any]], devices: dict[int, dict[str, Any]]
) -> list[Point]:
    stored = blocks.read_places(connection, [(row.run_id, row.position) for row in rows])
    return [_point(row, stored[row.run_id, row.position], devices[row.device_id]) for row in rows]


def _point(row: sa.Row[Any], result: blocks.ResultData, device: dict[str, Any]) -> Point:
    return result | {
        "device": device["label"],
        "device_id": device["id"],
        "device_kind": device["kind"],
        "example": device["example"],
        "machine": row.machine,
        "run_id": row.public_id,
        "position": row.position,
        "at": clock.to_iso(row.at),
        "commit": row.commit,
        "branch": row.branch,
        "provisional": row.provisional,
        # Shown only because the branch has no clean result for the case.
        "stand_in": not row.standing & PREFERRED,
        "sample_count": row.sample_count,
        "time": row.time,
        "time_low": row.time_low,
        "time_high": row.time_high,
        "rates": rates(result),
    }


def run_points(
    connection: sa.Connection, run: sa.Row[Any], *where: sa.ColumnElement[bool], limit: int | None = None
) -> list[Point]:
    """One run's results in its own order. `where` may ask about `results` and `cases`."""
    query = (
        sa.select(
            results, run_devices.c.device_id, run_devices.c.machine, sa.literal(PREFERRED).label("standing")
        )
        .add_columns(*runs.c["public_id", "at", "commit", "branch", "provisional"])
        .join_from(results, runs, runs.c.id == results.c.run_id)
        .join(run_devices, run_devices.c.id == results.c.run_device_id)
        .join(cases, cases.c.id == results.c.case_id)
        .where(results.c.run_id == run.id, *where)
    )
    rows = connection.execute(query.order_by(results.c.position).limit(limit)).all()
    return _points(connection, rows, Selection().find_devices(connection))
