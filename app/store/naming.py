"""Names and merges devices. Documents stay as they are, so every change can be undone."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from warpboard.devices import model_of, normalise_name
from warpboard.document import UNKNOWN_DEVICE, Device
from warpboard.errors import InputError

from ..database import put, upsert
from ..errors import NotFound
from ..tables.history import unanalysed, vectors
from ..tables.imports import device_aliases, given_names
from ..tables.runs import devices, latest, run_devices, runs
from .devices import intern_device, list_devices, resolve_alias
from .latest import offer, withdrawing
from .stamps import raise_all_stamps
from .statements import among


def _move(connection: sa.Connection, moves: Sequence[tuple[sa.Row[Any], int]]) -> None:
    """Give each entry its new device, and mend what was derived from the old one."""
    raise_all_stamps(connection)
    update = run_devices.update().where(run_devices.c.id == sa.bindparam("entry"))
    old_devices = {entry.device_id for entry, _ in moves}
    moved_runs = sorted({entry.run_id for entry, _ in moves})
    with withdrawing(connection, among(latest.c.run_id, moved_runs), latest.c.device_id.in_(old_devices)):
        connection.execute(
            update, [{"entry": entry.id, "device_id": device_id} for entry, device_id in moves]
        )
    offer(connection, among(run_devices.c.id, [entry.id for entry, _ in moves]))
    touched = run_devices.c.device_id.in_(old_devices | {device_id for _, device_id in moves})
    entries = sa.select(vectors.c.entry_id).join_from(vectors, run_devices).where(touched)
    connection.execute(
        upsert(connection, unanalysed).from_select(["entry_id"], entries).on_conflict_do_nothing()
    )


def _reassign(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> None:
    """Find the model of each entry anew."""
    query = (
        sa.select(run_devices, runs.c.header, runs.c.example, given_names.c.name)
        .join_from(run_devices, runs)
        .join(devices, devices.c.id == run_devices.c.device_id)
        .outerjoin(given_names, given_names.c.entry_id == run_devices.c.id)
        .where(*where)
    )
    moves, interned = [], {}
    for entry in connection.execute(query.order_by(run_devices.c.id)).all():
        stated = entry.header["devices"][entry.label]
        device = Device.model_validate(stated | {"name": entry.name or stated["name"]})
        key = model_of(device), entry.example
        if key not in interned or key[0].unnamed:
            interned[key] = intern_device(connection, device, entry.example)
        if interned[key] != entry.device_id:
            moves.append((entry, interned[key]))
    if moves:
        _move(connection, moves)


def _users_devices(name: str) -> sa.ColumnElement[bool]:
    return sa.and_(devices.c.normal_name == normalise_name(name), ~devices.c.example)


def _name_entries(connection: sa.Connection, name: str, *where: sa.ColumnElement[bool]) -> None:
    if not (entry_ids := connection.scalars(sa.select(run_devices.c.id).where(*where)).all()):
        raise NotFound("there is no such device")
    connection.execute(given_names.delete().where(given_names.c.entry_id.in_(entry_ids)))
    connection.execute(given_names.insert(), [{"entry_id": entry_id, "name": name} for entry_id in entry_ids])
    _reassign(connection, run_devices.c.id.in_(entry_ids))


def name_in_run(connection: sa.Connection, run_id: int, label: str, name: str) -> None:
    _name_entries(connection, name, run_devices.c.run_id == run_id, run_devices.c.label == label)


def rename(connection: sa.Connection, device_id: int, name: str) -> None:
    """An unknown device gets its name. A named one's old name becomes an alias."""
    device = next((device for device in list_devices(connection) if device["id"] == device_id), None)
    if not device:
        raise NotFound(f"there is no device {device_id}")
    if device["example"] or normalise_name(device["name"]) == UNKNOWN_DEVICE:
        _name_entries(connection, name, run_devices.c.device_id == device_id)
    else:
        add_alias(connection, device["name"], name)


def list_aliases(connection: sa.Connection) -> list[dict[str, Any]]:
    query = sa.select(device_aliases.c.alias, device_aliases.c.name).order_by(device_aliases.c.normal_alias)
    return [dict(row) for row in connection.execute(query).mappings()]


def add_alias(connection: sa.Connection, alias: str, name: str) -> None:
    """From now on, and in every stored run, `alias` means `name`."""
    normal = normalise_name(alias)
    if UNKNOWN_DEVICE in (normal, normalise_name(name)):
        raise InputError("unknown devices are not all one model; name each by its id")
    if normal == normalise_name(name):
        connection.execute(devices.update().where(_users_devices(name)), {"name": name})
        return
    target, before = resolve_alias(connection, name), resolve_alias(connection, alias)
    if normalise_name(target) == normal:
        raise InputError(f"{name!r} is an alias of {target!r}; remove that first")
    followers = [item["alias"] for item in list_aliases(connection) if normalise_name(item["name"]) == normal]
    for spelling in (alias, *followers):
        put(connection, device_aliases, normal_alias=normalise_name(spelling), alias=spelling, name=target)
    _reassign(connection, _users_devices(before))


def remove_alias(connection: sa.Connection, alias: str) -> None:
    delete = device_aliases.delete().where(device_aliases.c.normal_alias == normalise_name(alias))
    if (name := connection.scalar(delete.returning(device_aliases.c.name))) is None:
        raise NotFound(f"there is no alias {alias!r}")
    _reassign(connection, _users_devices(name))


def unnamed_entries(connection: sa.Connection) -> dict[int, dict[str, Any]]:
    """The run and file of each unknown device, by the device's id."""
    query = (
        sa.select(devices.c.id, runs.c.public_id, runs.c.header)
        .join_from(devices, run_devices)
        .join(runs)
        .where(devices.c.normal_name == UNKNOWN_DEVICE)
    )
    return {
        row.id: {"run": row.public_id, "file": row.header.get("origin", {}).get("file")}
        for row in connection.execute(query)
    }
