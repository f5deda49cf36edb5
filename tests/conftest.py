"""Fixtures on real parts: SQLite, PostgreSQL, server processes and Chromium."""

import os
import shutil
import uuid
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import ADMIN_TOKEN, Postgres, Server, missing

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

_CI_SOURCE_PREFIXES = ("GITHUB_", "CI_COMMIT_", "CI_MERGE_", "BUILDKITE_", "CIRCLE_")


@cache
def _has_gpu():
    try:
        import cupy

        return cupy.cuda.runtime.getDeviceCount() > 0
    except (ImportError, RuntimeError):
        return False


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not _has_gpu():
        pytest.skip("needs a CUDA GPU and CuPy")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's data folder, server or token."""
    for name in list(os.environ):
        if name.startswith(("WARPBOARD_", *_CI_SOURCE_PREFIXES)) and name != "WARPBOARD_CORPUS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("WARPBOARD_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def corpus():
    """The folder of other people's result files and graphs."""
    if not os.environ.get("WARPBOARD_CORPUS"):
        pytest.skip("WARPBOARD_CORPUS is not set")
    return Path(os.environ["WARPBOARD_CORPUS"])


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.db"
    return request.getfixturevalue("postgres").create_database(f"test_{uuid.uuid4().hex}")


@pytest.fixture
def database(database_url):
    from warpboard.app.database import Database

    opened = Database(database_url)
    opened.migrate()
    yield opened
    opened.close()


@pytest.fixture
def api(database, monkeypatch):
    """An admin's client of an in-process server, once on each database. Paths start after /api/v1."""
    from fastapi.testclient import TestClient

    from warpboard.app.access.tokens import ensure_admin
    from warpboard.app.server import create_app

    monkeypatch.setenv("WARPBOARD_ADMIN_TOKEN", ADMIN_TOKEN)
    ensure_admin(database)
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    with TestClient(create_app(database), "http://testserver/api/v1", headers=headers) as client:
        yield client


@pytest.fixture
def server(home):
    """A server process on SQLite, which commands of this test find through its data folder."""
    with Server(home) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        missing("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error or a request to another host."""
    context = browser.new_context(viewport={"width": 1360, "height": 860})
    opened, problems = context.new_page(), []

    def watch_console(message):
        # Chromium also logs each answer of 4xx, which some tests ask for.
        if message.type == "error" and "status of 4" not in message.text:
            problems.append(message.text)

    def watch_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")):
            problems.append(f"request to {request.url}")

    opened.on("console", watch_console)
    opened.on("pageerror", lambda error: problems.append(str(error)))
    opened.on("request", watch_request)
    yield opened
    context.close()
    assert problems == []
