import gzip
import io
import itertools
import os
import stat
import subprocess
import threading
import tracemalloc
import uuid

import pytest

from tests.reliability.furnished import DOCUMENT, everything, furnish, ok, opened, rows
from tests.support import ADMIN_TOKEN, WARPBOARD, make_result, make_run, warpboard
from warpboard.app.archive.export import export
from warpboard.app.archive.restore import restore
from warpboard.app.database import Database
from warpboard.app.store.analysis import Analyst
from warpboard.app.store.ingest import store_run
from warpboard.document import Run
from warpboard.errors import InputError


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A furnished SQLite database's URL, its archive, its rows and what its API shows."""
    folder = tmp_path_factory.mktemp("furnished")
    url = f"sqlite:///{folder}/source.db"
    with pytest.MonkeyPatch.context() as patch:
        # Leaves the last run unanalysed, so that its table has a row too.
        patch.setattr(Analyst, "_watch", lambda _: None)
        with opened(url) as api:
            furnish(api)
            export(url, folder / "archive")
            return url, (folder / "archive").read_bytes(), rows(url), everything(api)


def test_the_furnished_database_has_rows_in_every_table(source):
    assert [name for name, found in source[2].items() if not found] == []


def test_a_database_moves_to_postgresql_and_back_with_nothing_changed(source, postgres, tmp_path):
    _, archive, original, shown = source
    there, back = postgres.create_database(f"test_{uuid.uuid4().hex}"), str(tmp_path / "back.db")
    restore(there, io.BytesIO(archive))
    assert rows(there) == original
    export(there, tmp_path / "second")
    restore(back, io.BytesIO((tmp_path / "second").read_bytes()))
    assert rows(back) == original
    for url in (there, back):
        with opened(url) as api:
            assert everything(api) == shown
            assert api.post("/runs", json=DOCUMENT).status_code == 200
            ok(api.post("/runs", json=make_run(make_result("new"), devices={"gpu0": {"name": "New"}})))
            ok(api.post("/jobs", json={"suite": "gemm"}))
            ok(api.post("/tokens", json={"name": "new"}))


def test_a_running_server_is_restored_and_keeps_its_own_tokens(source, api, database, database_url):
    store_run(database, Run.model_validate(make_run(make_result("stale", suite="gemm"))), example=True)
    own = api.post("/tokens", json={"name": "own", "scope": "read"}).json()["token"]
    ok(api.get(str(api.base_url.join(api.post("/signin-links").json()["path"]))))
    ok(api.get("/views/overview"))
    restore(database_url, io.BytesIO(source[1]))
    assert everything(api) | {"tokens": None} == source[3] | {"tokens": None}
    assert [token["name"] for token in api.get("/tokens").json()["items"]] == ["admin", "ci", "own"]
    ok(api.get("/runs", headers={"Authorization": f"Bearer {own}"}))
    del api.headers["Authorization"]
    overview = ok(api.get("/views/overview")).text
    assert "hgemm" in overview
    assert "stale" not in overview


def test_restoring_never_replaces_runs(source, api, database_url):
    ok(api.post("/runs", json=make_run(id="mine")))
    with pytest.raises(InputError, match="holds runs"):
        restore(database_url, io.BytesIO(source[1]))
    assert [run["id"] for run in api.get("/runs").json()["items"]] == ["mine"]


def test_a_damaged_archive_changes_nothing(source, api, database_url):
    archive, text = source[1], gzip.decompress(source[1])
    before, middle = rows(database_url), len(archive) // 2
    damaged = [
        ("not a whole archive", archive[:middle]),
        ("not a whole archive", archive[:-1]),
        ("not a whole archive", archive[:-8] + bytes(8)),
        ("not a whole archive", b"name,time\n"),
        ("not an archive", b""),
        ("not an archive", gzip.compress(b'{"format": 1}\n')),
        ("cut off", gzip.compress(text[: text.rindex(b'{"table"')])),
        ("newer", gzip.compress(text.replace(b'archive":1', b'archive":2'))),
        ("newer", gzip.compress(text.replace(b'"revisions":["', b'"revisions":["later-'))),
        ("does not fit", gzip.compress(text.replace(b'"content"]}\n["', b'"content"]}\n[1,"'))),
        ("no .*nowhere", gzip.compress(text.replace(b'"table":"runs"', b'"table":"nowhere"'))),
    ]
    for cause, content in damaged:
        with pytest.raises(InputError, match=cause):
            restore(database_url, io.BytesIO(content))
    assert rows(database_url) == before


def test_an_export_during_writes_holds_whole_runs_and_all_acknowledged_ones(api, database_url, tmp_path):
    acknowledged, stop = [], threading.Event()

    def submit(number):
        results = [make_result(params={"n": n, "run": number}) for n in range(70)]
        acknowledged.append(ok(api.post("/runs", json=make_run(*results))).json()["id"])

    def keep_submitting():
        for number in itertools.takewhile(lambda _: not stop.is_set(), range(1, 200)):
            submit(number)

    submit(0)
    writer = threading.Thread(target=keep_submitting)
    writer.start()
    before = []
    try:
        for attempt in range(3):
            before.append(set(acknowledged))
            export(database_url, tmp_path / f"archive{attempt}")
    finally:
        stop.set()
        writer.join()
    for attempt, expected in enumerate(before):
        copy = str(tmp_path / f"copy{attempt}.db")
        restore(copy, io.BytesIO((tmp_path / f"archive{attempt}").read_bytes()))
        with opened(copy) as other:
            found = [run["id"] for run in other.get("/runs?limit=1000").json()["items"]]
            assert expected <= set(found)
            assert {len(other.get(f"/runs/{name}").json()["results"]) for name in found} == {70}
            assert len(other.get("/results?limit=10000").json()["items"]) == 70 * len(found)


def test_both_directions_stream(database_url, tmp_path):
    def peak_memory(copy):
        tracemalloc.start()
        export(database_url, tmp_path / "archive")
        with (tmp_path / "archive").open("rb") as file:
            restore(str(tmp_path / copy), file)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peaks, size = [], 2**18
    for files in (range(8), range(8, 48)):
        with opened(database_url) as api:
            for number in files:
                ok(api.post("/runs", json=make_run(id=f"run-{number}")))
                ok(api.put(f"/runs/run-{number}/original", content=os.urandom(size)))
        peaks.append(peak_memory(f"copy-{len(files)}.db"))
    assert peaks[1] - peaks[0] < 10 * size
    assert (tmp_path / "archive").stat().st_size > 48 * size


def test_the_commands_pipe_one_database_into_another(source, tmp_path, home):
    assert "there is no database" in warpboard("export", tmp_path / "archive").stderr
    with subprocess.Popen([*WARPBOARD, "export", "-", "--db", source[0]], stdout=subprocess.PIPE) as writing:
        done = warpboard("restore", "-", stdin=writing.stdout)
    assert (writing.returncode, done.returncode) == (0, 0), done.stderr
    assert f"Runs: {len(source[2]['runs'])}" in done.stderr
    assert rows(str(home / "warpboard.db"))["runs"] == source[2]["runs"]


def test_an_archive_is_private_and_never_replaces_the_database(source, tmp_path):
    export(source[0], tmp_path / "archive")
    assert stat.S_IMODE((tmp_path / "archive").stat().st_mode) == 0o600
    assert ADMIN_TOKEN.encode() not in gzip.decompress((tmp_path / "archive").read_bytes())
    with pytest.raises(InputError, match="cannot be replaced"):
        export(source[0], Database(source[0]).file)
    with pytest.raises(InputError, match="cannot write"):
        export(source[0], tmp_path / "missing" / "archive")
