"""What each released format wrote still opens, whole. Never change a folder of formats/; add one."""

import gzip
import json
import shutil

import pytest

from tests.reliability.furnished import FORMATS, everything, opened, rows
from tests.support import warpboard
from warpboard.app import schema
from warpboard.app.archive.export import export
from warpboard.app.archive.restore import restore
from warpboard.app.database import Database
from warpboard.document import parse_run
from warpboard.errors import InputError

RELEASED = sorted(FORMATS.iterdir(), key=lambda folder: int(folder.name))
each_format = pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)


def assert_within(before, now, place="answers"):
    """Later releases may answer with more fields."""
    if isinstance(before, dict):
        for name, value in before.items():
            assert_within(value, now[name], f"{place}.{name}")
    elif isinstance(before, list):
        for index, pair in enumerate(zip(before, now, strict=True)):
            assert_within(*pair, f"{place}.{index}")
    else:
        assert now == (pytest.approx(before, rel=1e-12) if isinstance(before, float) else before), place


def assert_opens_whole(url, folder):
    with opened(url) as api:
        assert_within(json.loads(gzip.decompress((folder / "answers.json.gz").read_bytes())), everything(api))
        # A worker that still has the run in its spool, though documents may have gained fields since.
        assert api.post("/runs", content=(folder / "run.json").read_bytes()).status_code == 200


@each_format
def test_a_run_document_opens_whole(folder):
    text = (folder / "run.json").read_bytes()
    assert json.loads(parse_run(text).to_json()) == json.loads(text)


@each_format
def test_an_sqlite_file_opens_whole(folder, tmp_path):
    with gzip.open(folder / "sqlite.db.gz") as packed, (tmp_path / "old.db").open("wb") as file:
        shutil.copyfileobj(packed, file)
    assert_opens_whole(str(tmp_path / "old.db"), folder)


@each_format
def test_an_archive_is_restored_and_migrated_whole(folder, database_url):
    with (folder / "archive.jsonl.gz").open("rb") as file:
        restore(database_url, file)
    assert_opens_whole(database_url, folder)


def test_the_newest_schema_has_its_fixtures():
    with gzip.open(RELEASED[-1] / "archive.jsonl.gz") as archive:
        kept = json.loads(archive.readline())["revisions"]
    assert kept == schema.newest_revisions(), "add them with `python -m tests.reliability.keep_format`"


def test_a_database_from_a_newer_release_is_refused_untouched(database, database_url, tmp_path):
    def content():
        if database.file:
            database.close()
            return database.file.read_bytes()
        with database.read() as connection:
            return rows(database_url), schema.revisions_of(connection)

    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = content()
    assert "newer Warpboard" in warpboard("serve", "--db", database_url, "--port", 0, timeout=200).stderr
    with pytest.raises(InputError, match="newer Warpboard"):
        export(database_url, tmp_path / "archive")
    with (RELEASED[-1] / "archive.jsonl.gz").open("rb") as file, pytest.raises(InputError, match="newer"):
        restore(database_url, file)
    assert content() == before


def test_a_postgresql_database_that_cannot_hold_every_name_is_refused(postgres):
    url = postgres.create_database("latin", "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    with pytest.raises(InputError, match="UTF8"):
        Database(url).migrate()
