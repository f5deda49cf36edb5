"""The list of runs, one run, and one result."""

from fastapi import APIRouter, Request, Response

from warpboard.limits import MAX_PAGE_SIZE

from ..rendering import render
from ..store import runs
from ..views.library import Library
from ..views.result import result_view
from ..views.runs import run_view
from ..views.view import Choices
from ..web import Db

router = APIRouter()

PAGE_LENGTH = 50


@router.get("/runs")
def runs_page(request: Request, database: Db, cursor: str | None = None, q: str = "") -> Response:
    with database.read() as connection:
        page = runs.list_runs(connection, PAGE_LENGTH, cursor, q)
    return render(
        request,
        "runs.html",
        runs=page["items"],
        following=page["next"],
        cursor=cursor,
        search=q,
        most=MAX_PAGE_SIZE,
    )


@router.get("/runs/{run_id}")
def run_page(request: Request, database: Db, run_id: str) -> Response:
    with database.read() as connection:
        found = run_view(Library(connection), run_id, Choices(request.query_params.multi_items()))
    return render(request, "run.html", **found)


@router.get("/runs/{run_id}/results/{position}")
def result_page(request: Request, database: Db, run_id: str, position: int) -> Response:
    with database.read() as connection:
        found = result_view(Library(connection), run_id, position)
    return render(request, "result.html", **found)
