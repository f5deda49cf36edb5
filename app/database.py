"""Connections, transactions and migrations, alike on SQLite and PostgreSQL."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import IntEnum
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from warpboard import home
from warpboard.errors import InputError

SQLITE_BUSY_SECONDS = 60
# Well under either database's limit on the parameters of a statement.
IN_LIST_LENGTH = 5000
_Item = TypeVar("_Item")


class Lock(IntEnum):
    """Work that only one transaction may do at a time."""

    MIGRATE = 0x57420001
    DEVICES = 0x57420002
    JOBS = 0x57420003


def _resolve(url: str | None) -> sa.URL:
    if url is None or "://" not in url:
        return sa.URL.create("sqlite", database=url or str(home.data_folder() / "warpboard.db"))
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("--db is not a database URL, such as postgresql://user@host/name") from None
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() != "sqlite" or parsed.database in (None, "", ":memory:"):
        raise InputError("--db takes sqlite:///FILE or postgresql://user@host/name")
    return parsed


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # Transactions are begun explicitly.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    def __init__(self, url: str | None = None) -> None:
        self.url = _resolve(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        options: dict[str, Any] = (
            {"connect_args": {"timeout": SQLITE_BUSY_SECONDS}} if self.is_sqlite else {"pool_pre_ping": True}
        )
        try:
            self.engine = sa.create_engine(
                self.url,
                json_serializer=lambda value: orjson.dumps(value).decode(),
                json_deserializer=orjson.loads,
                hide_parameters=True,
                pool_size=10,
                **options,
            )
        except ModuleNotFoundError:
            raise InputError("PostgreSQL needs the `postgres` extra: pip install '.[postgres]'") from None
        # SQLite makes waiting writers poll; a lock lets this process's writers queue instead.
        self._writer: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """One snapshot, so that a run deleted meanwhile is seen whole or not at all."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, durable when the block ends."""
        with self._writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self) -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", "warpboard.migrations:.")
        try:
            with self.write() as connection:
                hold(connection, Lock.MIGRATE)
                settings.attributes["connection"] = connection
                command.upgrade(settings, "heads")
        except util.CommandError as error:
            raise InputError(
                f"this database is from a newer Warpboard, so it is left untouched: {error}"
            ) from None
        except sa.exc.DatabaseError as error:
            raise InputError(f"cannot open {self.url}: {error.orig}") from None

    def close(self) -> None:
        self.engine.dispose()


def hold(connection: sa.Connection, lock: Lock) -> None:
    """Hold `lock` until the transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(int(lock))))


def upsert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes an ON CONFLICT clause."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def in_lists(items: Sequence[_Item], length: int = IN_LIST_LENGTH) -> Iterator[Sequence[_Item]]:
    return (items[start : start + length] for start in range(0, len(items), length))
