"""Where the benchmark's databases live."""

import uuid
from contextlib import contextmanager

import psycopg
import sqlalchemy as sa


class SqliteFiles:
    title = "SQLite"

    def __init__(self, folder):
        self._folder = folder.resolve()
        folder.mkdir(parents=True, exist_ok=True)

    def open(self, name):
        """Its URL, and whether it is new."""
        path = self._folder / f"{name}.db"
        return f"sqlite:///{path}", not path.exists()

    def drop(self, name):
        for path in self._folder.glob(f"{name}.db*"):
            path.unlink()


class PostgresServer:
    title = "PostgreSQL"

    def __init__(self, url):
        self._url = url

    def _administer(self, statement, *values):
        with psycopg.connect(self._url, autocommit=True) as connection:
            return connection.execute(statement, values).rowcount

    def open(self, name):
        if new := not self._administer("SELECT FROM pg_database WHERE datname = %s", name):
            self._administer(f"CREATE DATABASE {name}")
        return sa.make_url(self._url).set(database=name).render_as_string(hide_password=False), new

    def drop(self, name):
        self._administer(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def temporary(databases):
    """The URL of an empty database."""
    name = f"scratch_{uuid.uuid4().hex}"
    url, _ = databases.open(name)
    try:
        yield url
    finally:
        databases.drop(name)
