"""The change points of the default branch, grouped by run, and their acknowledgements."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from warpboard.errors import InputError
from warpboard.regression.changes import describe_change

from .. import clock
from ..database import upsert
from ..tables.history import acknowledgements, changes, unanalysed
from ..tables.runs import STATUSES, cases, results, run_devices, runs
from .causes import Spot, explain
from .devices import list_devices
from .paging import cut, read_cursor
from .runs import find_run
from .vectors import direction_of

_JOINED = changes.outerjoin(
    acknowledgements,
    (acknowledgements.c.entry_id == changes.c.entry_id) & (acknowledgements.c.case_id == changes.c.case_id),
)
_OPEN = acknowledgements.c.at.is_(None)
_SLOWER = changes.c.directed & (changes.c.size > 0)
_FASTER = changes.c.directed & (changes.c.size <= 0)
_WORST_FIRST = (~_OPEN, ~_SLOWER, sa.func.abs(changes.c.size).desc(), changes.c.series)
_OF_RUN = (changes.c.at == sa.bindparam("place")) & (changes.c.run_id == sa.bindparam("run"))


def _position(entry_id: sa.ColumnElement[int]) -> sa.ScalarSelect[int]:
    own = (results.c.case_id == changes.c.case_id) & (results.c.run_device_id == entry_id)
    return sa.select(results.c.position).where(own).scalar_subquery()


_COUNTS = (
    sa.select(
        sa.func.count().label("all"),
        sa.func.count().filter(_SLOWER).label("slower"),
        sa.func.count().filter(_FASTER).label("faster"),
        sa.func.count().filter(_OPEN).label("open"),
    )
    .select_from(_JOINED)
    .where(_OF_RUN)
)
_WORST = (
    sa.select(changes.c.entry_id, changes.c.series)
    .select_from(_JOINED)
    .where(_OF_RUN)
    .order_by(*_WORST_FIRST)
    .limit(sa.bindparam("most"))
    .subquery()
)
_CHANGES = (
    sa.select(
        changes, *cases.c["suite", "benchmark", "variant", "params"], *run_devices.c["device_id", "machine"]
    )
    .add_columns(acknowledgements.c.at.label("acknowledged_at"), acknowledgements.c.note)
    .add_columns(
        _position(changes.c.previous_entry_id).label("previous"),
        _position(changes.c.entry_id).label("position"),
    )
    .select_from(_JOINED)
    .join(_WORST, (_WORST.c.entry_id == changes.c.entry_id) & (_WORST.c.series == changes.c.series))
    .join(cases, cases.c.id == changes.c.case_id)
    .join(run_devices, run_devices.c.id == changes.c.entry_id)
    .order_by(*_WORST_FIRST)
)


def _group(
    connection: sa.Connection, place: int, run_id: int, most: int, labels: dict[int, str]
) -> dict[str, Any]:
    wanted = {"place": place, "run": run_id}
    # A change whose previous run was deleted is about to be found again.
    rows = [row for row in connection.execute(_CHANGES, wanted | {"most": most}) if row.previous is not None]
    causes = explain(
        connection,
        [(Spot(row.previous_entry_id, row.previous), Spot(row.entry_id, row.position)) for row in rows],
    )
    run = connection.execute(sa.select(*runs.c["public_id", "at", "commit"]).where(runs.c.id == run_id)).one()
    counts = connection.execute(_COUNTS, wanted).one()._asdict()
    names = ("suite", "benchmark", "variant", "params", "case_id", "device_id", "machine", "note")
    return {
        "run_id": run.public_id,
        "at": clock.to_iso(run.at),
        "commit": run.commit,
        "counts": counts,
        "acknowledged": not counts["open"],
        "changes": [
            {name: getattr(row, name) for name in names}
            | {"device": labels[row.device_id], "acknowledged": row.acknowledged_at is not None}
            | describe_change(row.before, row.after, direction_of(row.series))
            | cause
            for row, cause in zip(rows, causes, strict=True)
        ],
    }


def list_regressions(
    connection: sa.Connection,
    limit: int,
    most_changes: int,
    cursor: str | None = None,
    run: str | None = None,
    acknowledged: bool = False,
) -> dict[str, Any]:
    """The runs at which something changed, newest first, each with its worst changes."""
    order = (changes.c.at, changes.c.run_id)
    query = sa.select(*order).select_from(_JOINED).distinct().order_by(*(column.desc() for column in order))
    if run:
        found = find_run(connection, run)
        query = query.where(changes.c.at == (found.committed_at or found.at), changes.c.run_id == found.id)
    elif not acknowledged:
        query = query.where(_OPEN)
    if cursor:
        query = query.where(sa.tuple_(*order) < sa.tuple_(*map(sa.literal, read_cursor(cursor, 2))))
    rows, following = cut(connection.execute(query.limit(limit + 1)).all(), limit, tuple)
    labels = {device["id"]: device["label"] for device in list_devices(connection)}
    return {"items": [_group(connection, *row, most_changes, labels) for row in rows], "next": following}


def _entries(run_id: int, device_id: int | None) -> sa.Select[Any]:
    entries = sa.select(run_devices.c.id).where(run_devices.c.run_id == run_id)
    return entries if device_id is None else entries.where(run_devices.c.device_id == device_id)


def _queue(connection: sa.Connection, entries: sa.Select[Any]) -> None:
    connection.execute(
        upsert(connection, unanalysed).from_select(["entry_id"], entries).on_conflict_do_nothing()
    )


def acknowledge(
    connection: sa.Connection,
    public_id: str,
    case_ids: Sequence[int],
    device_id: int | None,
    note: str | None,
) -> int:
    """Start the baseline of these cases at this run; without cases, of all that changed at it."""
    run = find_run(connection, public_id)
    if run.provisional:
        raise InputError(f"run {public_id} is dirty or detached, so it is in no baseline")
    entries = _entries(run.id, device_id)
    if case_ids:
        chosen = sa.select(results.c.run_device_id, results.c.case_id).where(
            results.c.run_id == run.id,
            results.c.run_device_id.in_(entries),
            results.c.case_id.in_(case_ids),
            results.c.status == STATUSES.index("ok"),
        )
    else:
        chosen = sa.select(changes.c.entry_id, changes.c.case_id).where(changes.c.entry_id.in_(entries))
    rows = [
        {"entry_id": entry_id, "case_id": case_id, "at": clock.now(), "note": note}
        for entry_id, case_id in connection.execute(chosen)
    ]
    if not rows:
        raise InputError(f"run {public_id} has no such {'result' if case_ids else 'change'} to acknowledge")
    connection.execute(upsert(connection, acknowledgements).on_conflict_do_nothing(), rows)
    _queue(connection, entries)
    return len(rows)


def withdraw(
    connection: sa.Connection, public_id: str, case_ids: Sequence[int], device_id: int | None
) -> int:
    entries = _entries(find_run(connection, public_id).id, device_id)
    chosen = [acknowledgements.c.case_id.in_(case_ids)] if case_ids else []
    _queue(connection, entries)
    return connection.execute(
        acknowledgements.delete().where(acknowledgements.c.entry_id.in_(entries), *chosen)
    ).rowcount
