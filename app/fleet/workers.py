"""The workers that have announced themselves."""

import hashlib
from typing import Any

import sqlalchemy as sa

from warpboard.jobs import Announcement

from .. import clock
from ..database import upsert
from ..errors import NotFound
from ..tables.jobs import workers

ONLINE_SECONDS = 60


def announce(connection: sa.Connection, worker: Announcement) -> int:
    facts = {
        "device": worker.device.name,
        "suites": worker.suites,
        "lease_length": int(worker.lease_seconds * clock.SECOND),
        "seen_at": clock.now(),
    }
    # The same in every database, so that no worker takes another's jobs after a restore.
    worker_id = int.from_bytes(hashlib.sha256(worker.name.encode()).digest()[:6], "big")
    insert = upsert(connection, workers).values(id=worker_id, name=worker.name, **facts)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=facts))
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
