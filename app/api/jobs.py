"""Jobs, for those who ask for them."""

from typing import Any

from fastapi import APIRouter

from warpboard.jobs import JobRequest

from ..access.guard import Caller, needs
from ..fleet import jobs, leases
from ..web import Db, Limit, RowId

router = APIRouter(tags=["jobs"])


@router.post("/jobs", status_code=201)
@needs("submit")
def create_jobs(database: Db, caller: Caller, request: JobRequest) -> dict[str, Any]:
    """Queue a suite on one device, or on one of each kind."""
    with database.write() as connection:
        return {"items": jobs.create_jobs(connection, request, caller.name)}


@router.get("/jobs")
def list_jobs(database: Db, limit: Limit = 50, cursor: str | None = None) -> dict[str, Any]:
    leases.reap(database)
    with database.read() as connection:
        return jobs.list_jobs(connection, limit, cursor)


@router.get("/jobs/{job_id}")
def read_job(database: Db, job_id: RowId) -> dict[str, Any]:
    leases.reap(database)
    with database.read() as connection:
        return jobs.read_job(connection, job_id)


@router.post("/jobs/{job_id}/cancel")
@needs("submit")
def cancel_job(database: Db, job_id: RowId) -> dict[str, Any]:
    with database.write() as connection:
        return jobs.cancel_job(connection, job_id)
