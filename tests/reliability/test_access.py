"""Who may call each route. Unless it is entered here, reading needs `read` and writing `admin`."""

import re
import stat

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from tests.reliability.furnished import ok
from tests.support import make_result, make_run
from warpboard.app.access.guard import COOKIE, CSRF_HEADER
from warpboard.app.database import Database
from warpboard.app.pages.assets import PLOTLY_PATH

#: Each may do what those before it may. `public` is no token on a server with --public.
CALLERS = ("anyone", "public", "read", "submit", "admin")
EXCEPTIONS = {
    "anyone": ["GET /healthz", "GET /openapi.json", "GET /signin", "GET /static", f"GET {PLOTLY_PATH}"],
    "read": ["GET /api/v1/runs/{run_id}/original", "POST /api/v1/signin-links", "POST /api/v1/signout"],
    "submit": [
        "POST /api/v1/runs",
        "POST /api/v1/imports",
        "POST /api/v1/compare",
        "PUT /api/v1/runs/{run_id}/original",
        "POST /api/v1/jobs",
        "POST /api/v1/jobs/{job_id}/cancel",
        "POST /api/v1/jobs/{job_id}/failure",
        "POST /api/v1/jobs/{job_id}/heartbeat",
        "POST /api/v1/jobs/{job_id}/run",
        "POST /api/v1/workers",
        "POST /api/v1/workers/{worker_id}/claim",
    ],
    "admin": ["GET /api/v1/tokens", "GET /tokens"],
}
STATED = {route: caller for caller, routes in EXCEPTIONS.items() for route in routes}


def routes(api):
    return [
        f"{method} {route.path}"
        for route in iter_route_contexts(api.app.routes)
        for method in (route.methods or {"GET"}) - {"HEAD"}
    ]


def least_caller(route):
    return STATED.get(route, "public" if route.startswith("GET") else "admin")


def admitted(api, headers, skipped=()):
    """The routes that do not turn these headers away."""
    client, found = TestClient(api.app, headers=headers), set()
    for route in set(routes(api)) - set(skipped):
        method, path = route.split()
        answer = client.request(method, re.sub(r"{.*?}", "404", path), follow_redirects=False)
        assert answer.status_code < 500, route
        assert "default-src 'self'" in answer.headers["Content-Security-Policy"], route
        if answer.status_code not in (401, 403):
            found.add(route)
    return found


def allowed(api, caller):
    return {route for route in routes(api) if CALLERS.index(least_caller(route)) <= CALLERS.index(caller)}


def new_token(api, scope):
    made = ok(api.post("/tokens", json={"name": scope, "scope": scope})).json()
    return made["id"], {"Authorization": f"Bearer {made['token']}"}


def test_each_route_admits_exactly_the_tokens_that_it_should(api):
    assert set(STATED) <= set(routes(api))
    assert admitted(api, {}) == allowed(api, "anyone")
    for scope in ("read", "submit", "admin"):
        token_id, headers = new_token(api, scope)
        assert admitted(api, headers) == allowed(api, scope)
    ok(api.delete(f"/tokens/{token_id}"))
    assert admitted(api, headers) == allowed(api, "anyone")
    api.app.state.public = True
    assert admitted(api, {}) == allowed(api, "public")


@pytest.mark.parametrize("scope", ["read", "admin"])
def test_a_browser_has_its_tokens_rights_and_writes_only_from_our_pages(api, scope):
    browser, signout = TestClient(api.app), "POST /api/v1/signout"
    link = api.post("/signin-links", headers=new_token(api, scope)[1]).json()["path"]
    csrf = re.search(r"csrf[^>]*?([0-9a-f]{64})", browser.get(link).text)[1]
    cookie = {"Cookie": f"{COOKIE}={browser.cookies[COOKIE]}"}
    assert admitted(api, cookie) == {route for route in allowed(api, scope) if route.startswith("GET")}
    assert admitted(api, cookie | {CSRF_HEADER: csrf}, [signout]) == allowed(api, scope) - {signout}


def test_no_page_runs_inline_scripts_or_shows_a_name_as_markup(api):
    markup = "</script><img src=x>"
    result = make_result(markup, variant=markup, params={markup: markup}, message=markup)
    run = make_run(result, id="0", host=markup, tags={markup: markup}, devices={"gpu0": {"name": markup}})
    ok(api.post("/runs", json=run))
    ok(api.put("/runs/0/note", json={"note": markup}))
    pages = [route.split()[1] for route in routes(api) if "/api/" not in route and route not in STATED]
    for path in pages:
        page = ok(api.get(api.base_url.join(re.sub(r"{.*?}", "0", path))))
        assert markup not in page.text, path
        assert not re.search("script-src|unsafe-eval", page.headers["Content-Security-Policy"])


def test_only_its_owner_can_read_an_sqlite_database(tmp_path):
    database = Database(str(tmp_path / "new.db"))
    database.migrate()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("new.db*")}
    database.close()
    assert modes == dict.fromkeys(["new.db", "new.db-wal", "new.db-shm"], 0o600)


def test_a_databases_password_is_never_shown():
    for url in ("postgresql://me:hunter2@host/name", "postgresql://me@host/name?password=hunter2"):
        assert "hunter2" not in str(Database(url))
