"""The routes that workers call. They only ever call out, so they work behind NAT."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Response

from warpboard.jobs import LEASE_HEADER, Announcement, Failure, Lease, Progress

from ..access.guard import needs
from ..fleet import leases, workers
from ..web import Body, Db, RowId, json_response, parse_run_body

router = APIRouter(tags=["workers"])
_Lease = Annotated[Lease, Header(alias=LEASE_HEADER)]


@router.get("/workers")
def list_workers(database: Db) -> dict[str, Any]:
    with database.read() as connection:
        return {"items": workers.list_workers(connection), "next": None}


@router.post("/workers")
@needs("submit")
def announce(database: Db, worker: Announcement) -> dict[str, int]:
    with database.write() as connection:
        return {"id": workers.announce(connection, worker)}


@router.post("/workers/{worker_id}/claim")
@needs("submit")
def claim(database: Db, worker_id: Annotated[int, Path(ge=0, lt=2**63)]) -> dict[str, Any]:
    """The oldest job that the worker can run, with its lease, or null. After 404, announce it again."""
    return {"job": leases.claim(database, worker_id)}


@router.post("/jobs/{job_id}/heartbeat", status_code=204)
@needs("submit")
def heartbeat(database: Db, job_id: RowId, lease: _Lease, progress: Progress) -> None:
    """Renew the lease. 409 means that it is lost, and the worker must stop."""
    with database.write(shared=True) as connection:
        leases.heartbeat(connection, job_id, lease, progress)


@router.post("/jobs/{job_id}/failure", status_code=204)
@needs("submit")
def fail(database: Db, job_id: RowId, lease: _Lease, failure: Failure) -> None:
    with database.write() as connection:
        leases.fail(connection, job_id, lease, failure)


@router.post("/jobs/{job_id}/run", status_code=201)
@needs("submit")
def finish(database: Db, job_id: RowId, lease: _Lease, body: Body) -> Response:
    """As `POST /runs`, for the holder of the lease alone."""
    run = parse_run_body(body)
    return json_response({"id": run.id}, 201 if leases.finish(database, job_id, lease, run) else 200)
