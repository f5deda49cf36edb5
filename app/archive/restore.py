"""Fills a database from an archive, in one transaction, while a server may go on using it."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import IO, Any

import sqlalchemy as sa

from warpboard.errors import InputError

from .. import schema
from ..access import tokens
from ..database import Database
from ..store.stamps import read_stamps
from ..store.statements import insert_rows
from ..tables.lookups import suite_stamps
from ..tables.runs import runs
from . import lines


def _clear(database: Database, connection: sa.Connection, revisions: list[str]) -> None:
    if revisions != schema.newest_revisions():
        raise InputError("this archive is from an older Warpboard: restore it before the first `serve`")
    if connection.scalar(sa.select(sa.exists().where(~runs.c.example))):
        raise InputError(f"{database} holds runs, which would be lost: restore into a new one with --db")
    for table in reversed(schema.all_tables()):
        connection.execute(table.delete())


def _decoded(columns: Sequence[sa.Column[Any]], rows: Iterable[Any]) -> Iterator[Sequence[Any]]:
    blobs = [index for index, column in enumerate(columns) if isinstance(column.type, sa.LargeBinary)]
    for row in rows:
        for index in blobs:
            row[index] = None if row[index] is None else base64.b64decode(row[index])
        yield row


def _load(connection: sa.Connection, section: lines.Section) -> None:
    """Goes by the database's own description of the table, which may be that of an older schema."""
    name, names, rows = section
    try:
        table = sa.Table(name, sa.MetaData(), autoload_with=connection, resolve_fks=False)
        columns = [table.c[column] for column in names]
    except (sa.exc.NoSuchTableError, KeyError) as error:
        raise InputError(f"this archive is damaged: its schema has no {error}") from None
    try:
        insert_rows(connection, columns, _decoded(columns, rows))
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise InputError(
            f"this archive is damaged: a row of {name} does not fit; nothing was changed"
        ) from None
    if connection.dialect.name == "sqlite":
        return
    if (serial := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(name, serial.name)
        # A sequence outlasts a rollback, so it only ever moves on.
        highest = sa.func.greatest(sa.func.max(serial), sa.func.nextval(sequence))
        connection.execute(sa.select(sa.func.setval(sequence, highest)))
    connection.exec_driver_sql(f"ANALYZE {connection.dialect.identifier_preparer.quote(name)}")


def restore(url: str | None, file: IO[bytes]) -> str:
    """Says what was restored."""
    archive, database = lines.Reader(file), Database(url)
    schema.refuse_newer(archive.revisions, "this archive")
    with closing(database), database.setting_up() as connection:
        own_tokens: Sequence[sa.Row[Any]] = ()
        highest_stamp = 0
        if schema.revisions_of(connection):
            schema.upgrade(connection)
            own_tokens = tokens.all_rows(connection)
            highest_stamp = max(read_stamps(connection).values(), default=0)
            _clear(database, connection, archive.revisions)
        else:
            for revision in archive.revisions:
                schema.upgrade(connection, revision)
        for section in archive:
            _load(connection, section)
        schema.upgrade(connection)
        tokens.put_back(connection, own_tokens)
        # A running server keeps what it has read of a suite for as long as the stamp is the same.
        connection.execute(suite_stamps.update().values(stamp=suite_stamps.c.stamp + highest_stamp))
        count = connection.scalar(sa.select(sa.func.count()).select_from(runs))
    return f"Restored into {database}. Runs: {count:,}"
