"""The thresholds that are set on the server."""

import sqlalchemy as sa

from ..database import put
from ..errors import NotFound
from ..tables.history import thresholds

_ALL = sa.select(thresholds.c.name, thresholds.c.percent).order_by(thresholds.c.name)


def read_thresholds(connection: sa.Connection) -> dict[str, float]:
    return {row.name: row.percent for row in connection.execute(_ALL).all()}


def set_threshold(connection: sa.Connection, name: str, percent: float) -> None:
    put(connection, thresholds, name=name, percent=percent)


def delete_threshold(connection: sa.Connection, name: str) -> None:
    if not connection.execute(thresholds.delete().where(thresholds.c.name == name)).rowcount:
        raise NotFound(f"no threshold is set for {name}")
