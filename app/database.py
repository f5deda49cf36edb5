"""Connections, transactions and migrations, alike on SQLite and PostgreSQL."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from warpboard import home
from warpboard.errors import InputError

SQLITE_BUSY_SECONDS = 60
# Well under either database's limit on the parameters of a statement.
IN_LIST_LENGTH = 5000
_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    # A run touches hundreds of scattered pages of a large database, so the default would checkpoint often.
    "wal_autocheckpoint=25000",
    f"journal_size_limit={128 * 2**20}",
)
_POSTGRESQL_SETTINGS = (
    # Compiling a query, or starting processes for it, takes longer than any of ours runs.
    "jit=off",
    "max_parallel_workers_per_gather=0",
    # The default is a spinning disk's, for which the planner would read whole tables.
    "random_page_cost=1.1",
)
_Item = TypeVar("_Item")


class Lock(IntEnum):
    """Work that only one transaction may do at a time."""

    WRITE = 0x57420001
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
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(connection: Any, _: object) -> None:
    connection.autocommit = True  # Likewise.
    connection.prepare_threshold = 1
    connection.execute("; ".join(f"SET {setting}" for setting in _POSTGRESQL_SETTINGS))


class Database:
    def __init__(self, url: str | None = None) -> None:
        self.url = _resolve(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.file = Path(self.url.database or "") if self.is_sqlite else None
        options: dict[str, Any] = (
            {"connect_args": {"timeout": SQLITE_BUSY_SECONDS}}
            if self.is_sqlite
            else {"client_encoding": "utf8"}
        )
        try:
            self.engine = sa.create_engine(
                self.url,
                json_serializer=lambda value: orjson.dumps(value).decode(),
                json_deserializer=orjson.loads,
                hide_parameters=True,
                pool_size=10,
                # The connection that was used last has the statements prepared and the pages cached.
                pool_use_lifo=True,
                **options,
            )
        except ModuleNotFoundError:
            raise InputError("PostgreSQL needs the `postgres` extra: pip install '.[postgres]'") from None
        # SQLite makes waiting writers poll; a lock lets this process's writers queue instead.
        self._writer: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()
        sa.event.listen(
            self.engine, "connect", _configure_sqlite if self.is_sqlite else _configure_postgresql
        )

    @property
    def passing_faults(self) -> tuple[type[Exception], ...]:
        """The errors after which a retry may succeed. The driver's own come from COPY.

        InternalError is PostgreSQL's for a file that cannot grow, and for a standby that takes no writes.
        """
        driver = self.engine.dialect.loaded_dbapi
        wrapped = (sa.exc.OperationalError, sa.exc.InternalError, sa.exc.TimeoutError)
        return (*wrapped, driver.OperationalError, driver.InternalError)

    def __str__(self) -> str:
        """Without the password."""
        return str(self.file or self.url.set(drivername="postgresql").difference_update_query(["password"]))

    def ask(self, question: Callable[[sa.Connection], _Item]) -> _Item:
        """For a single statement that reads, which needs no transaction around it."""
        with self.engine.connect() as connection:
            return _reconnecting(connection, question)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        with self.engine.connect() as connection:
            _reconnecting(connection, lambda _: connection.exec_driver_sql(begin).close())
            yield connection
            # After reading too, since a rollback makes psycopg forget its prepared statements.
            connection.commit()

    def read(self) -> AbstractContextManager[sa.Connection]:
        """One snapshot, so that a run deleted meanwhile is seen whole or not at all."""
        return self._transaction("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def write(self, shared: bool = False) -> Iterator[sa.Connection]:
        """One transaction, durable when the block ends.

        It is the only writer, on either database. PostgreSQL runs `shared` ones side by side, so those must
        be written to bear that, as storing a run is.
        """
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else f"BEGIN; {_locking(Lock.WRITE, shared)}"
        with self._writer, self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        """For commands, which have no 503 to answer with."""
        try:
            yield
        except (sa.exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            raise InputError(f"cannot use {self}: {getattr(error, 'orig', error)}") from None

    @contextmanager
    def setting_up(self) -> Iterator[sa.Connection]:
        """A transaction in which to make or change the schema."""
        if self.file and not self.file.exists():
            try:
                # SQLite would let every user of the machine read it. Its journal takes the same mode.
                self.file.touch(0o600)
            except OSError as error:
                raise InputError(f"cannot use {self}: {error.strerror}") from None
        with self.explaining_faults(), self.write() as connection:
            if not self.is_sqlite and connection.scalar(sa.text("SHOW server_encoding")) != "UTF8":
                raise InputError(f"{self} cannot hold every name: create it with ENCODING 'UTF8'")
            yield connection

    def migrate(self) -> None:
        from .schema import upgrade

        with self.setting_up() as connection:
            upgrade(connection)

    def close(self) -> None:
        self.engine.dispose()


def _reconnecting(connection: sa.Connection, first_use: Callable[[sa.Connection], _Item]) -> _Item:
    """The database may have closed a connection while it lay in the pool. This spares a ping to find out."""
    try:
        return first_use(connection)
    except sa.exc.DBAPIError as error:
        if not error.connection_invalidated:
            raise
    connection.rollback()
    return first_use(connection)


def _locking(lock: Lock, shared: bool = False) -> str:
    return f"SELECT pg_advisory_xact_lock{'_shared' * shared}({lock.value})"


def hold(connection: sa.Connection, lock: Lock) -> None:
    """Hold `lock` until the transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(_locking(lock))


def upsert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes an ON CONFLICT clause."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def put(connection: sa.Connection, table: sa.Table, **row: Any) -> None:
    """Insert the row, or update the one that has its primary key."""
    insert = upsert(connection, table).values(row)
    connection.execute(insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=row))


def in_lists(items: Sequence[_Item], length: int = IN_LIST_LENGTH) -> Iterator[Sequence[_Item]]:
    return (items[start : start + length] for start in range(0, len(items), length))
