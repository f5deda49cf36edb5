"""Jobs as workers see them. A lease is the right to finish a job, and lasts while heartbeats renew it."""

import secrets
from typing import Any

import sqlalchemy as sa

from warpboard.document import FAULTS, Run
from warpboard.jobs import Failure, Progress

from .. import clock
from ..database import Database, Lock, hold
from ..errors import Conflict
from ..store.ingest import Submission
from ..tables.jobs import jobs
from .workers import ONLINE_SECONDS, find_worker, mark_seen, silent_seconds, suites_for_any

MOST_ATTEMPTS = 3
_RUNNING = jobs.c.state == "running"


def _give_up_attempt(connection: sa.Connection, which: sa.ColumnElement[bool], message: str) -> None:
    state = sa.case((jobs.c.attempts < MOST_ATTEMPTS, "queued"), else_="failed")
    connection.execute(
        jobs.update().where(which).values(state=state, lease=None, progress=None, message=message)
    )


def reap(database: Database) -> None:
    """Queue again the jobs whose workers fell silent, or fail those that have had all their attempts."""
    expired = sa.and_(_RUNNING, jobs.c.lease_ends_at < clock.now())
    with database.read() as connection:
        if not connection.scalar(sa.select(sa.exists().where(expired))):
            return
    with database.write(shared=True) as connection:
        hold(connection, Lock.JOBS)
        _give_up_attempt(connection, expired, "its worker stopped answering")


def _next_job(connection: sa.Connection, worker: sa.Row[Any]) -> sa.Row[Any] | None:
    """None while the worker has a job, so that two processes never share one GPU."""
    if connection.scalar(sa.select(sa.exists().where(_RUNNING, jobs.c.worker_id == worker.id))):
        return None
    for_it = jobs.c.target.in_([worker.name, worker.device]) & jobs.c.suite.in_(worker.suites)
    for_any = jobs.c.target.is_(None) & jobs.c.suite.in_(suites_for_any(connection, worker))
    query = sa.select(jobs).where(jobs.c.state == "queued", for_it | for_any)
    return connection.execute(query.order_by(jobs.c.id).limit(1).with_for_update()).first()


def claim(database: Database, worker_id: int) -> dict[str, Any] | None:
    reap(database)
    # An idle fleet asks every second, which must not cost a write each time.
    with database.read() as connection:
        worker = find_worker(connection, worker_id)
        any_queued = connection.scalar(sa.select(sa.exists().where(jobs.c.state == "queued")))
    if not any_queued and silent_seconds(worker) < ONLINE_SECONDS / 4:
        return None
    with database.write(shared=True) as connection:
        hold(connection, Lock.JOBS)
        job, lease = _next_job(connection, worker), secrets.token_hex(16)
        mark_seen(connection, worker_id)
        if not job:
            return None
        taken = jobs.update().where(jobs.c.id == job.id).values(state="running", attempts=job.attempts + 1)
        ends_at = clock.now() + worker.lease_length
        connection.execute(
            taken.values(worker_id=worker_id, lease=lease, lease_ends_at=ends_at, message=None)
        )
    return {"id": job.id, "lease": lease, "task": job.task}


def _leased_job(connection: sa.Connection, job_id: int, lease: str, *states: str) -> sa.Row[Any]:
    query = sa.select(jobs).where(jobs.c.id == job_id, jobs.c.lease == lease).with_for_update()
    job = connection.execute(query).first()
    if not job or job.state not in states:
        raise Conflict(f"job {job_id} is {job.state}" if job else f"that is not the lease of job {job_id}")
    return job


def heartbeat(connection: sa.Connection, job_id: int, lease: str, progress: Progress) -> None:
    worker = find_worker(connection, _leased_job(connection, job_id, lease, "running").worker_id)
    renewal = {"lease_ends_at": clock.now() + worker.lease_length, "progress": progress.model_dump()}
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(renewal))
    mark_seen(connection, worker.id)


def fail(connection: sa.Connection, job_id: int, lease: str, failure: Failure) -> None:
    _leased_job(connection, job_id, lease, "running")
    if failure.retry:
        _give_up_attempt(connection, jobs.c.id == job_id, failure.message)
    else:
        connection.execute(
            jobs.update().where(jobs.c.id == job_id).values(state="failed", message=failure.message)
        )


def finish(database: Database, job_id: int, lease: str, run: Run) -> bool:
    """Store the run and end the job in one transaction, so that a job has exactly one. True if it is new."""
    submission = Submission(run)
    with database.write(shared=True) as connection:
        job = _leased_job(connection, job_id, lease, "running", "done")
        if job.run_id not in (None, run.id):
            raise Conflict(f"job {job_id} already has run {job.run_id}")
        bad = sum(result.status in FAULTS for result in run.results)
        message = f"{bad} of {len(run.results)} results are wrong or failed" if bad else None
        ended = {"state": "done", "run_id": run.id, "message": message}
        connection.execute(jobs.update().where(jobs.c.id == job_id).values(ended))
        return submission.store(connection)
