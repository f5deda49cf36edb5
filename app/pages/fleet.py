"""Jobs, workers and tokens."""

import shlex

from fastapi import APIRouter, Request, Response

from ..access.guard import needs
from ..api import jobs, tokens, workers
from ..rendering import render
from ..views.ceilings import SUITE as CEILINGS
from ..web import Db

router = APIRouter()


@router.get("/jobs")
def jobs_page(request: Request, database: Db, cursor: str | None = None) -> Response:
    page, known = jobs.list_jobs(database, cursor=cursor), workers.list_workers(database)["items"]
    # The first is preselected, and a worker without a GPU can measure no ceilings.
    suites = sorted(
        {suite for worker in known for suite in worker["suites"]}, key=lambda s: (s == CEILINGS, s)
    )
    return render(request, "jobs.html", page=page, workers=known, suites=suites)


@router.get("/workers")
def workers_page(request: Request, database: Db) -> Response:
    address = shlex.quote(str(request.base_url).rstrip("/"))
    return render(request, "workers.html", workers=workers.list_workers(database)["items"], address=address)


@router.get("/tokens")
@needs("admin")
def tokens_page(request: Request, database: Db) -> Response:
    return render(request, "tokens.html", tokens=tokens.list_tokens(database)["items"])
