"""The workers that have announced themselves."""

import hashlib
from typing import Any

import sqlalchemy as sa

from warpboard.jobs import Announcement

from .. import clock
from ..database import put
from ..errors import NotFound
from ..tables.jobs import workers

ONLINE_SECONDS = 60
#: How the name of a worker without a GPU ends.
_CPU_ENDING = "/cpu"


def announce(connection: sa.Connection, worker: Announcement) -> int:
    # The same in every database, so that no worker takes another's jobs after a restore.
    worker_id = int.from_bytes(hashlib.sha256(worker.name.encode()).digest()[:6], "big")
    put(
        connection,
        workers,
        id=worker_id,
        name=worker.name,
        device=worker.device.name,
        suites=worker.suites,
        lease_length=int(worker.lease_seconds * clock.SECOND),
        seen_at=clock.now(),
    )
    return worker_id


def find_worker(connection: sa.Connection, worker_id: int) -> sa.Row[Any]:
    if row := connection.execute(sa.select(workers).where(workers.c.id == worker_id)).first():
        return row
    raise NotFound(f"there is no worker {worker_id}")


def mark_seen(connection: sa.Connection, worker_id: int) -> None:
    connection.execute(workers.update().where(workers.c.id == worker_id).values(seen_at=clock.now()))


def silent_seconds(worker: sa.Row[Any]) -> float:
    return float(clock.now() - worker.seen_at) / clock.SECOND


def list_workers(connection: sa.Connection) -> list[dict[str, Any]]:
    return [
        {
            "id": row.id,
            "name": row.name,
            "device": row.device,
            "suites": row.suites,
            "seen_at": clock.to_iso(row.seen_at),
            "online": silent_seconds(row) < ONLINE_SECONDS,
        }
        for row in connection.execute(sa.select(workers).order_by(workers.c.name))
    ]


def suites_for_any(connection: sa.Connection, worker: sa.Row[Any]) -> list[str]:
    """The suites whose jobs for any device it takes. A CPU leaves those to the GPUs that are online."""
    suites = set(worker.suites)
    for other in list_workers(connection) if worker.name.endswith(_CPU_ENDING) else ():
        if other["online"] and not other["name"].endswith(_CPU_ENDING):
            suites -= set(other["suites"])
    return sorted(suites)
