"""The workers that have announced themselves."""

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
    insert = upsert(connection, workers).values(name=worker.name, **facts)
    update = insert.on_conflict_do_update(index_elements=["name"], set_=facts)
    return int(connection.execute(update.returning(workers.c.id)).scalar_one())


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
