"""Importing files, and naming their devices."""

from fastapi import APIRouter, Request, Response

from ..rendering import render
from ..store import naming
from ..store.devices import list_devices
from ..web import Db

router = APIRouter()


@router.get("/import")
def import_page(request: Request, database: Db) -> Response:
    with database.read() as connection:
        return render(request, "import.html", devices=list_devices(connection))


@router.get("/devices/manage")
def device_names_page(request: Request, database: Db) -> Response:
    with database.read() as connection:
        devices, aliases = list_devices(connection), naming.list_aliases(connection)
        unnamed = naming.unnamed_entries(connection)
    return render(request, "device_names.html", devices=devices, aliases=aliases, unnamed=unnamed)
