"""Devices."""

from fastapi import APIRouter, Response

from ..store import devices
from ..store.paging import cut, read_cursor
from ..web import Db, Limit, json_response

router = APIRouter(tags=["devices"])


@router.get("/devices")
def list_devices(database: Db, limit: Limit = 1000, cursor: str | None = None) -> Response:
    (after,) = read_cursor(cursor, 1) if cursor else (0,)
    with database.read() as connection:
        found = [device for device in devices.list_devices(connection) if device["id"] > after]
    items, following = cut(found, limit, lambda device: (device["id"],))
    return json_response({"items": items, "next": following})
