"""Notes and added tags, which lie over a run."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from ..database import upsert
from ..tables.annotations import run_notes, run_tags


def read_annotations(connection: sa.Connection, run_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    found: dict[int, dict[str, Any]] = {run_id: {"note": None, "added_tags": {}} for run_id in run_ids}
    for row in connection.execute(sa.select(run_notes).where(run_notes.c.run_id.in_(run_ids))):
        found[row.run_id]["note"] = row.note
    for row in connection.execute(sa.select(run_tags).where(run_tags.c.run_id.in_(run_ids)).order_by("name")):
        found[row.run_id]["added_tags"][row.name] = row.value
    return found


def set_note(connection: sa.Connection, run_id: int, note: str) -> None:
    """An empty note removes it."""
    if note.strip():
        insert = upsert(connection, run_notes).values(run_id=run_id, note=note)
        connection.execute(insert.on_conflict_do_update(index_elements=["run_id"], set_={"note": note}))
    else:
        connection.execute(run_notes.delete().where(run_notes.c.run_id == run_id))


def set_tag(connection: sa.Connection, run_id: int, name: str, value: str) -> None:
    insert = upsert(connection, run_tags).values(run_id=run_id, name=name, value=value)
    connection.execute(insert.on_conflict_do_update(index_elements=["run_id", "name"], set_={"value": value}))


def remove_tag(connection: sa.Connection, run_id: int, name: str) -> None:
    connection.execute(run_tags.delete().where(run_tags.c.run_id == run_id, run_tags.c.name == name))
