"""A database with something in every table, and all that a user can see of one."""

import json
import uuid
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from fastapi.testclient import TestClient

from tests.regression.histories import Recorder
from tests.support import ADMIN_TOKEN, make_result, make_run, wait_for
from warpboard.app.access import tokens
from warpboard.app.database import Database
from warpboard.app.schema import all_tables
from warpboard.app.server import create_app

FORMATS = Path(__file__).parent / "formats"
DOCUMENT = json.loads((FORMATS / "1" / "run.json").read_text(encoding="utf-8"))
TABLE = "benchmark,n,time (µs)\r\nscan,8,2.5\r\nscan,16,4.5\r\n".encode("utf-16")


@contextmanager
def opened(url, public=False):
    """An admin's client of an in-process server on the database at `url`."""
    database = Database(url)
    database.migrate()
    with database.write() as connection:
        tokens.issue(connection, "api", "admin", "admin", secret=ADMIN_TOKEN)
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    with TestClient(create_app(database, public), "http://testserver/api/v1", headers=headers) as api:
        yield api
    database.close()


def ok(answer):
    assert answer.is_success, f"{answer.request.url}: {answer.status_code} {answer.text}"
    return answer


def furnish(api):
    recorder = Recorder(api)
    for number in range(16):
        recorder.record(1, {0: 1.5} if number >= 10 else None, id=f"history-{number}")
    ok(api.put("/thresholds/default/copy", json={"percent": 2.5}))
    wait_for(lambda: api.get("/regressions").json()["items"])
    ok(api.post("/runs/history-10/acknowledgements", json={"note": "expected"}))

    ok(api.post("/runs", json=DOCUMENT))
    ok(api.put(f"/runs/{DOCUMENT['id']}/note", json={"note": 'Tab\t, line\n, \\N, "null" and 😀'}))
    ok(api.post(f"/runs/{DOCUMENT['id']}/tags", json={"tag": "reviewed=yes"}))
    (imported,) = ok(api.post("/imports?name=scan.csv", content=TABLE)).json()["runs"]
    (label,) = api.get(f"/runs/{imported['id']}").json()["devices"]
    ok(api.put(f"/runs/{imported['id']}/devices/{label}", json={"name": "Lab card"}))
    ok(api.post("/device-aliases", json={"alias": "Old name", "name": "Test GPU"}))
    ok(api.post("/runs", json=make_run(id="deleted")))
    ok(api.delete("/runs/deleted"))
    ok(api.post("/tokens", json={"name": "ci"}))
    wait_for(lambda: not api.get("/regressions").json()["pending"])

    worker = {"name": "node/gpu0", "device": {"name": "Test GPU"}, "suites": ["gemm"], "lease_seconds": 600}
    worker_id = ok(api.post("/workers", json=worker)).json()["id"]
    for _ in range(2):
        ok(api.post("/jobs", json={"suite": "gemm", "params": ["n=8"]}))
    job = api.post(f"/workers/{worker_id}/claim").json()["job"]
    run = make_run(make_result("queued"), id="from-a-job")
    ok(api.post(f"/jobs/{job['id']}/run", json=run, headers={"X-Lease": job["lease"]}))


def everything(api):
    """What was put in, as the API gives it back."""
    wait_for(lambda: not api.get("/regressions").json()["pending"])
    lists = ("runs", "devices", "device-aliases", "results", "history", "thresholds", "jobs", "tokens")
    seen = {name: ok(api.get(f"/{name}")).json() for name in lists}
    seen["regressions"] = ok(api.get("/regressions?acknowledged=true")).json()
    seen["deleted"] = api.get("/runs/deleted").status_code
    for run in seen["runs"]["items"]:
        original = api.get(f"/runs/{run['id']}/original")
        seen[f"run {run['id']}"] = ok(api.get(f"/runs/{run['id']}?samples=true")).json()
        seen[f"original {run['id']}"] = original.content.hex() if original.is_success else None
    return seen


def rows(url):
    """Every row of every table, in an order that is the same on both databases."""
    database = Database(url)
    with database.read() as connection:
        found = {
            table.name: sorted(map(repr, connection.execute(sa.select(table)))) for table in all_tables()
        }
    database.close()
    return found


@contextmanager
def on_both(folder, postgres):
    """Clients of two new servers, one on each database. PostgreSQL's locale knows more than ASCII."""
    url = postgres.create_database(f"test_{uuid.uuid4().hex}", "LOCALE 'C.UTF-8' TEMPLATE template0")
    with opened(str(folder / "first.db")) as first, opened(url) as second:
        yield first, second
