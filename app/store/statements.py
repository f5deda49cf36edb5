"""Statements for the busiest paths, where SQLAlchemy's own work would outweigh the database's."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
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

_COPIED_AS: dict[type, str] = {
    sa.SmallInteger: "int2",
    sa.Integer: "int4",
    sa.BigInteger: "int8",
    sa.Double: "float8",
    sa.Boolean: "bool",
    sa.LargeBinary: "bytea",
    sa.Text: "text",
    sa.JSON: "text",
}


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


def among(value: sa.ColumnElement[int], listed: str | list[int]) -> sa.ColumnElement[bool]:
    """As IN, for a list of any length, or a parameter that holds one. Its SQL never changes."""
    if isinstance(listed, str):
        return _Among(value, sa.bindparam(listed, type_=_Integers()))
    return _Among(value, sa.literal(listed, _Integers()))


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


def insert_rows(
    connection: sa.Connection,
    columns: Sequence[sa.Column[Any]],
    rows: Iterable[Sequence[Any]],
) -> None:
    """Streams rows into the columns' table. Values are the driver's own, so JSON is its text."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(columns[0].table.name)} ({', '.join(quote(column.name) for column in columns)})"
    cursor: Any = connection.connection.cursor()
    with closing(cursor):
        if connection.dialect.name == "sqlite":
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", rows)
            return
        with cursor.copy(f"COPY {target} FROM STDIN BINARY") as copy:
            copy.set_types([_COPIED_AS[type(column.type.as_generic())] for column in columns])
            for row in rows:
                copy.write_row(row)
