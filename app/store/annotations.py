"""Notes and added tags, which lie over a run."""

from typing import Any

import sqlalchemy as sa

from ..database import put
from ..tables.annotations import run_notes, run_tags
from .statements import among


def read_annotations(connection: sa.Connection, run_ids: list[int]) -> dict[int, dict[str, Any]]:
    found: dict[int, dict[str, Any]] = {run_id: {"note": None, "added_tags": {}} for run_id in run_ids}
    for row in connection.execute(sa.select(run_notes).where(among(run_notes.c.run_id, run_ids))):
        found[row.run_id]["note"] = row.note
    for row in connection.execute(
        sa.select(run_tags).where(among(run_tags.c.run_id, run_ids)).order_by("name")
    ):
        found[row.run_id]["added_tags"][row.name] = row.value
    return found


def set_note(connection: sa.Connection, run_id: int, note: str) -> None:
    """An empty note removes it."""
    if note.strip():
        put(connection, run_notes, run_id=run_id, note=note)
    else:
        connection.execute(run_notes.delete().where(run_notes.c.run_id == run_id))


def set_tag(connection: sa.Connection, run_id: int, name: str, value: str) -> None:
    put(connection, run_tags, run_id=run_id, name=name, value=value)


def remove_tag(connection: sa.Connection, run_id: int, name: str) -> None:
    connection.execute(run_tags.delete().where(run_tags.c.run_id == run_id, run_tags.c.name == name))
