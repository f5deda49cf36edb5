"""Devices: list, name and merge."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict

from warpboard.document import Name

from ..store import devices, naming, runs
from ..store.paging import cut, read_cursor
from ..web import Db, Limit, json_response

router = APIRouter(tags=["devices"])


class NewName(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: Name


class Alias(NewName):
    alias: Name


@router.get("/devices")
def list_devices(database: Db, limit: Limit = 1000, cursor: str | None = None) -> Response:
    (after,) = read_cursor(cursor, 1) if cursor else (0,)
    with database.read() as connection:
        found = [device for device in devices.list_devices(connection) if device["id"] > after]
    items, following = cut(found, limit, lambda device: (device["id"],))
    return json_response({"items": items, "next": following})


@router.put("/devices/{device_id}/name", status_code=204)
def rename_device(database: Db, device_id: int, body: NewName) -> None:
    """Name an unknown device, or rename a known one, whose old name becomes an alias. Equal names merge."""
    with database.write() as connection:
        naming.rename(connection, device_id, body.name)


@router.put("/runs/{run_id}/devices/{label:path}", status_code=204)
def name_device_in_run(database: Db, run_id: str, label: str, body: NewName) -> None:
    """Name one entry of a run's `devices`, and no other run's."""
    with database.write() as connection:
        naming.name_in_run(connection, runs.find_run(connection, run_id).id, label, body.name)


@router.get("/device-aliases")
def list_aliases(database: Db) -> dict[str, list[Alias]]:
    with database.read() as connection:
        return {"items": [Alias(**item) for item in naming.list_aliases(connection)]}


@router.post("/device-aliases", status_code=204)
def add_alias(database: Db, body: Alias) -> None:
    """Make `alias` mean `name`, in stored runs and in later ones."""
    with database.write() as connection:
        naming.add_alias(connection, body.alias, body.name)


@router.delete("/device-aliases", status_code=204)
def remove_alias(database: Db, alias: str) -> None:
    """Part the devices again."""
    with database.write() as connection:
        naming.remove_alias(connection, alias)
