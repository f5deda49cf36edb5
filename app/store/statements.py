"""Statements for the busiest paths, where SQLAlchemy's own work would outweigh the database's."""

from collections.abc import Callable, Sequence
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from ..database import in_lists

Insert = postgresql.Insert | sqlite.Insert
#: Added to a column, it keeps the planner from using that column's index.
ZERO = sa.literal_column("0", sa.Integer)


class Upsert:
    """An INSERT with an ON CONFLICT clause, built once for each kind of database."""

    def __init__(self, table: sa.Table, finish: Callable[[Insert], sa.Executable]) -> None:
        self._built = {"sqlite": finish(sqlite.insert(table)), "postgresql": finish(postgresql.insert(table))}

    def on(self, connection: sa.Connection) -> sa.Executable:
        return self._built[connection.dialect.name]


class _Integers(sa.TypeDecorator[Any]):
    """A list as one parameter, in the text of an array."""

    impl, cache_ok = sa.types.NullType, True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str:
        text = orjson.dumps(value).decode()
        return text if dialect.name == "sqlite" else f"{{{text[1:-1]}}}"


class _Among(sa.sql.functions.FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    value, listed = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({value} IN (SELECT value FROM json_each({listed})))"
    return f"({value} = ANY({listed}::bigint[]))"


def among(value: sa.ColumnElement[int], parameter: str) -> sa.ColumnElement[bool]:
    """As IN, for a parameter that holds a list of any length. The statement's text is the same for all."""
    return _Among(value, sa.bindparam(parameter, type_=_Integers()))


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
