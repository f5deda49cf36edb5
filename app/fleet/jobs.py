"""Jobs as people see them: asked for, listed and cancelled."""

from typing import Any

import sqlalchemy as sa

from warpboard.devices import normalise_name
from warpboard.errors import InputError
from warpboard.jobs import ENDED, JobRequest, Task

from .. import clock
from ..errors import Conflict, NotFound
from ..store.paging import cut, read_cursor
from ..tables.jobs import jobs, workers
from .workers import list_workers

_JOBS = sa.select(jobs, workers.c.name.label("worker")).outerjoin(workers)
_SHOWN = ("id", "target", "state", "attempts", "worker", "progress", "message", "run_id", "requested_by")


def _describe(row: sa.Row[Any]) -> dict[str, Any]:
    shown = {name: getattr(row, name) for name in _SHOWN}
    return {**shown, **row.task, "created_at": clock.to_iso(row.created_at)}


def _targets(connection: sa.Connection, request: JobRequest) -> list[str | None]:
    """Refuses a job that no known worker could ever take."""
    able = [worker for worker in list_workers(connection) if request.suite in worker["suites"]]
    if not able:
        raise InputError(f"no worker has a suite named {request.suite!r}: start one with `warpboard worker`")
    if request.each_device:
        if request.device:
            raise InputError("ask for one device or for each, not both")
        online = [worker for worker in able if worker["online"]] or able
        return list(dict.fromkeys(worker["device"] for worker in online))
    if not request.device:
        return [None]
    offered = sorted({worker[field] for worker in able for field in ("name", "device")})
    wanted = normalise_name(request.device)
    exact = [name for name in offered if name == request.device]
    near = [name for name in offered if normalise_name(name) == wanted]
    partial = sorted({worker["device"] for worker in able if wanted in normalise_name(worker["device"])})
    if len(found := exact or near or partial) != 1:
        raise InputError(f"{request.device!r} must name one of: {', '.join(found or offered)}")
    return list(found)


def create_jobs(connection: sa.Connection, request: JobRequest, requested_by: str) -> list[dict[str, Any]]:
    insert = jobs.insert().values(
        suite=request.suite,
        task=request.model_dump(include=set(Task.model_fields)),
        requested_by=requested_by,
        created_at=clock.now(),
        state="queued",
        attempts=0,
    )
    return [
        read_job(
            connection, connection.execute(insert.values(target=target).returning(jobs.c.id)).scalar_one()
        )
        for target in _targets(connection, request)
    ]


def read_job(connection: sa.Connection, job_id: int) -> dict[str, Any]:
    if row := connection.execute(_JOBS.where(jobs.c.id == job_id)).first():
        return _describe(row)
    raise NotFound(f"there is no job {job_id}")


def list_jobs(connection: sa.Connection, limit: int, cursor: str | None = None) -> dict[str, Any]:
    """Newest first."""
    query = _JOBS.order_by(jobs.c.id.desc()).limit(limit + 1)
    if cursor:
        query = query.where(jobs.c.id < sa.literal(read_cursor(cursor, 1)[0]))
    rows, following = cut(connection.execute(query).all(), limit, lambda row: (row.id,))
    return {"items": [_describe(row) for row in rows], "next": following}


def cancel_job(connection: sa.Connection, job_id: int) -> dict[str, Any]:
    """A worker that is running it stops at its next heartbeat."""
    unfinished = jobs.update().where(jobs.c.id == job_id, jobs.c.state.not_in(ENDED))
    connection.execute(unfinished.values(state="cancelled"))
    job = read_job(connection, job_id)
    if job["state"] != "cancelled":
        raise Conflict(f"job {job_id} is already {job['state']}")
    return job
