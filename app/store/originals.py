"""Keeps each imported file, byte for byte, for as long as a run of it exists."""

import hashlib
from collections.abc import Iterable

import sqlalchemy as sa
from isal import isal_zlib

from ..database import upsert
from ..errors import NotFound
from ..tables.imports import originals, run_originals


class Original:
    def __init__(self, name: str, data: bytes) -> None:
        self._name, self._hash, self._content = name, hashlib.sha256(data).digest(), isal_zlib.compress(data)

    def keep(self, connection: sa.Connection, run_ids: Iterable[int]) -> None:
        """A run that has an original keeps it."""
        has_one = sa.select(run_originals.c.run_id).where(run_originals.c.run_id == sa.bindparam("run"))
        if lacking := [run_id for run_id in run_ids if not connection.scalar(has_one, {"run": run_id})]:
            file = {"hash": self._hash, "content": self._content}
            connection.execute(upsert(connection, originals).on_conflict_do_nothing(), file)
            links = [{"run_id": run_id, "hash": self._hash, "name": self._name} for run_id in lacking]
            connection.execute(upsert(connection, run_originals).on_conflict_do_nothing(), links)


def original_name(connection: sa.Connection, run_id: int) -> str | None:
    query = sa.select(run_originals.c.name).where(run_originals.c.run_id == run_id)
    name: str | None = connection.scalar(query)
    return name


def read_original(connection: sa.Connection, run_id: int) -> tuple[str, bytes]:
    query = sa.select(run_originals.c.name, originals.c.content).join_from(run_originals, originals)
    if not (row := connection.execute(query.where(run_originals.c.run_id == run_id)).first()):
        raise NotFound("this run has no original file")
    return row.name, isal_zlib.decompress(row.content)


def delete_unused(connection: sa.Connection) -> None:
    connection.execute(originals.delete().where(~sa.exists().where(run_originals.c.hash == originals.c.hash)))
