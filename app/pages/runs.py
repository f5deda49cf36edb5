"""The list of runs, and one run."""

from fastapi import APIRouter, Request, Response

from warpboard.baseline import baseline_speedups

from ..rendering import render
from ..store import runs
from ..store.points import list_benchmarks
from ..web import Db

router = APIRouter()


@router.get("/")
@router.get("/runs")
def runs_page(request: Request, database: Db, cursor: str | None = None) -> Response:
    with database.read() as connection:
        page, benchmarks = runs.list_runs(connection, 50, cursor), list_benchmarks(connection)
    return render(request, "runs.html", page=page, benchmarks=benchmarks)


@router.get("/runs/{run_id}")
def run_page(request: Request, database: Db, run_id: str) -> Response:
    with database.read() as connection:
        (run,) = runs.describe_runs(connection, [runs.find_run(connection, run_id)])
        results = runs.run_document(connection, run_id)["results"]
    return render(request, "run.html", run=run, rows=zip(results, baseline_speedups(results), strict=True))
