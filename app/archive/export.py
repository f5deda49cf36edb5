"""Writes one snapshot of a database, while a server may go on using it."""

import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path

import sqlalchemy as sa

from warpboard import home
from warpboard.errors import InputError

from .. import schema
from ..database import Database
from ..tables.runs import runs
from . import lines

ROWS_AT_ONCE = 5000
# A blob may be a whole imported file.
BLOBS_AT_ONCE = 4


def _sections(connection: sa.Connection) -> Iterator[lines.Section]:
    for table in schema.all_tables():
        columns = [sa.cast(item, sa.Text) if isinstance(item.type, sa.JSON) else item for item in table.c]
        blobs = any(isinstance(item.type, sa.LargeBinary) and not item.unique for item in table.c)
        query = sa.select(*columns).order_by(*table.primary_key)
        rows = connection.execute(query.execution_options(yield_per=BLOBS_AT_ONCE if blobs else ROWS_AT_ONCE))
        yield str(table.name), [str(item.name) for item in table.c], rows


def _revisions(database: Database, connection: sa.Connection) -> list[str]:
    revisions = schema.revisions_of(connection)
    schema.refuse_newer(revisions, str(database))
    if not revisions:
        raise InputError(f"{database} is not a Warpboard database")
    if revisions != schema.newest_revisions():
        raise InputError(f"{database} is from an older Warpboard: export it with that, or serve it once")
    return revisions


def export(url: str | None, path: Path) -> str:
    """Says what was exported. `-` is standard output."""
    database, to_stdout = Database(url), str(path) == "-"
    if database.file and not database.file.exists():
        raise InputError(f"there is no database {database}: give the server's --db")
    if not to_stdout and path.exists() and (not path.is_file() or path.resolve() in _files_of(database)):
        raise InputError(f"{path} cannot be replaced by an archive")
    with closing(database), database.explaining_faults(), database.read() as connection:
        revisions = _revisions(database, connection)
        try:
            with nullcontext(sys.stdout.buffer) if to_stdout else home.replacing(path) as file:
                lines.write(file, revisions, _sections(connection))
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        count = connection.scalar(sa.select(sa.func.count()).select_from(runs))
    return f"Exported {database}. Runs: {count:,}"


def _files_of(database: Database) -> list[Path]:
    return [Path(f"{database.file}{suffix}").resolve() for suffix in ("", "-wal", "-shm") if database.file]
