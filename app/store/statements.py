"""Statements for the path that stores runs, where SQLAlchemy's own work would outweigh the database's."""

from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from ..database import in_lists

Insert = postgresql.Insert | sqlite.Insert


class Upsert:
    """An INSERT with an ON CONFLICT clause, built once for each kind of database."""

    def __init__(self, table: sa.Table, finish: Callable[[Insert], sa.Executable]) -> None:
        self._built = {"sqlite": finish(sqlite.insert(table)), "postgresql": finish(postgresql.insert(table))}

    def on(self, connection: sa.Connection) -> sa.Executable:
        return self._built[connection.dialect.name]


def ids_by_hash(connection: sa.Connection, table: sa.Table, hashes: Sequence[bytes]) -> dict[bytes, int]:
    ids: dict[bytes, int] = {}
    for some in in_lists(hashes):
        if connection.dialect.name == "sqlite":
            wanted, values = f"IN ({','.join('?' * len(some))})", tuple[Any, ...](some)
        else:
            wanted, values = "= ANY(%b)", (list(some),)
        found = connection.exec_driver_sql(f"SELECT hash, id FROM {table.name} WHERE hash {wanted}", values)
        ids.update(found.all())
    return ids


def insert_rows(connection: sa.Connection, table: sa.Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Each row has a plain value for every column, in the table's order."""
    if connection.dialect.name == "sqlite":
        marks = ",".join("?" * len(table.c))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({_names(table)}) VALUES ({marks})", list(rows))
        return
    driver: Any = connection.connection.driver_connection
    try:
        with (
            driver.cursor() as cursor,
            cursor.copy(f"COPY {table.name} ({_names(table)}) FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row(row)
    except driver.OperationalError as error:
        connection.invalidate(error)
        raise sa.exc.OperationalError(None, None, error) from error


def _names(table: sa.Table) -> str:
    return ",".join(f'"{name}"' for name in table.c.keys())  # noqa: SIM118
