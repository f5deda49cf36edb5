"""Lists, reads and deletes runs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from .. import clock
from ..database import put
from ..errors import Gone, NotFound
from ..tables.runs import deleted_runs, latest, results, run_devices, runs
from . import blocks, originals
from .annotations import read_annotations
from .devices import list_devices
from .latest import withdrawing
from .paging import cut, read_cursor
from .search import matching_runs
from .stamps import raise_stamps
from .statements import among

_FIND = sa.select(runs).where(runs.c.public_id == sa.bindparam("id"))
_ENTRIES = sa.select(run_devices).where(among(run_devices.c.run_id, "runs")).order_by(run_devices.c.id)


def find_run(connection: sa.Connection, public_id: str) -> sa.Row[Any]:
    if row := connection.execute(_FIND, {"id": public_id}).first():
        return row
    if connection.scalar(sa.select(deleted_runs).where(deleted_runs.c.public_id == public_id)):
        raise Gone(f"run {public_id} was deleted")
    raise NotFound(f"there is no run {public_id}")


def describe_runs(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> list[dict[str, Any]]:
    """Each run without its results, and with its devices as the server knows them."""
    known = {device["id"]: device for device in list_devices(connection)}
    devices: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    run_ids = [row.id for row in rows]
    annotations = read_annotations(connection, run_ids)
    for entry in connection.execute(_ENTRIES, {"runs": run_ids}):
        devices[entry.run_id][entry.label] = known[entry.device_id] | {"machine": entry.machine}
    return [
        row.header
        | row.summary
        | annotations[row.id]
        | {
            "at": clock.to_iso(row.at),
            "received_at": clock.to_iso(row.received_at),
            "example": row.example,
            "provisional": row.provisional,
            "devices": devices[row.id],
        }
        for row in rows
    ]


def list_runs(
    connection: sa.Connection, limit: int, cursor: str | None = None, search: str = ""
) -> dict[str, Any]:
    """Newest first."""
    newest = (runs.c.at.desc(), runs.c.id.desc())
    ids = matching_runs(connection, search).order_by(*newest).limit(limit + 1).correlate(None)
    if cursor:
        ids = ids.where(sa.tuple_(runs.c.at, runs.c.id) < sa.tuple_(*map(sa.literal, read_cursor(cursor, 2))))
    query = sa.select(runs).where(runs.c.id.in_(ids)).order_by(*newest)
    rows, following = cut(connection.execute(query).all(), limit, lambda row: (row.at, row.id))
    return {"items": describe_runs(connection, rows), "next": following}


def run_document(connection: sa.Connection, public_id: str, samples: bool = False) -> dict[str, Any]:
    row = find_run(connection, public_id)
    return {**row.header, "results": blocks.read_run(connection, row.id, samples)}


def delete_run(connection: sa.Connection, public_id: str) -> None:
    """Remember the id, so that a retried submission does not bring the run back."""
    run = find_run(connection, public_id)
    raise_stamps(connection, run.summary["suites"])
    put(connection, deleted_runs, public_id=public_id)
    own_cases = sa.select(results.c.case_id).where(results.c.run_id == run.id)
    with withdrawing(connection, latest.c.case_id.in_(own_cases), latest.c.run_id == run.id):
        connection.execute(results.delete().where(results.c.run_id == run.id))
        connection.execute(runs.delete().where(runs.c.id == run.id))
    originals.delete_unused(connection)


def delete_examples(connection: sa.Connection) -> int:
    examples = connection.scalars(sa.select(runs.c.public_id).where(runs.c.example)).all()
    for public_id in examples:
        delete_run(connection, public_id)
    return len(examples)
