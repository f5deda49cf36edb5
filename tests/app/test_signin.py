import re

import httpx
import sqlalchemy as sa
from fastapi.testclient import TestClient

from tests.support import ADMIN_TOKEN, Server, make_run, warpboard
from warpboard.app import clock
from warpboard.app.server import create_app
from warpboard.app.tables.access import tokens


def test_reading_needs_a_token_unless_public(api, database):
    for public, status in ((False, 401), (True, 200)):
        stranger = TestClient(create_app(database, public))
        assert [stranger.get(path).status_code for path in ("/api/v1/runs", "/runs")] == [status, status]
        assert stranger.post("/api/v1/runs", json=make_run()).status_code == 401
        assert stranger.post("/api/v1/signin-links").status_code == 401
        assert stranger.get("/api/v1/runs", headers={"Authorization": "Bearer no"}).status_code == 401
        assert stranger.get("/healthz").status_code == 200


def test_a_link_signs_in_once_and_writing_needs_the_csrf_token(api):
    path = api.post("/signin-links").json()["path"]
    visitor = TestClient(api.app)
    assert "httponly" in visitor.get(path, follow_redirects=False).headers["set-cookie"].lower()
    assert TestClient(api.app).get(path).status_code == 401
    assert visitor.post("/api/v1/runs", json=make_run()).status_code == 403
    headers = {"X-CSRF-Token": re.search(r'csrf-token" content="(\w+)', visitor.get("/runs").text)[1]}
    assert visitor.post("/api/v1/runs", json=make_run(), headers=headers).status_code == 201
    cookies = dict(visitor.cookies)
    assert visitor.post("/api/v1/signout", headers=headers).status_code == 204
    assert TestClient(api.app, cookies=cookies).get("/runs").status_code == 401


def test_a_link_expires(api, monkeypatch):
    path = api.post("/signin-links").json()["path"]
    later = clock.now() + 16 * 60 * clock.SECOND
    monkeypatch.setattr(clock, "now", lambda: later)
    assert TestClient(api.app).get(path).status_code == 401


def test_only_hashes_are_stored(api, database):
    with database.read() as connection:
        (row,) = connection.execute(sa.select(tokens))
    assert ADMIN_TOKEN not in repr(row)


def test_the_saved_token_serves_its_own_server_alone(server, home, tmp_path):
    assert (home / "admin-token").stat().st_mode & 0o777 == 0o600
    assert server.token not in server.link
    assert httpx.get(warpboard("login").stdout.strip(), trust_env=False).status_code == 303
    with Server(tmp_path / "other") as other:
        assert "this needs a token" in warpboard("login", "--server", other.url).stderr
    server.process.kill()
    server.process.wait()
    assert "no server is running" in warpboard("login").stderr
