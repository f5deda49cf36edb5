import pytest
from fastapi.testclient import TestClient

from warpboard.app.database import Database
from warpboard.app.examples import example_runs
from warpboard.app.server import create_app
from warpboard.app.store.ingest import store_run


@pytest.fixture
def database_url(tmp_path, request):
    """Views compute in Python, so only the tests that ask for it run on PostgreSQL too."""
    if getattr(request, "param", "") == "postgres":
        return request.getfixturevalue("postgres").create_database(tmp_path.name[-30:] + "_views")
    return f"sqlite:///{tmp_path}/test.db"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    database = Database(str(tmp_path_factory.mktemp("published") / "test.db"))
    database.migrate()
    for run in example_runs():
        if run.origin.credit.startswith("Published"):
            store_run(database, run, example=True)
    yield TestClient(create_app(database, public=True), "http://testserver/api/v1")
    database.close()
