"""The models of device that runs share."""

from typing import Any

import sqlalchemy as sa

from warpboard.devices import Model, model_of, normalise_name
from warpboard.document import UNKNOWN_DEVICE, Device

from ..database import Lock, hold
from ..tables.imports import device_aliases
from ..tables.runs import devices, run_devices

_MODELS = sa.select(*devices.c["id", "sm_count", "mig", "power_mode"]).where(
    devices.c.normal_name == sa.bindparam("name"), devices.c.example == sa.bindparam("example")
)
_ALIASED = sa.select(device_aliases.c.name).where(device_aliases.c.normal_alias == sa.bindparam("alias"))
_IN_USE = (
    sa.select(devices)
    .where(sa.exists().where(run_devices.c.device_id == devices.c.id))
    .order_by(devices.c.id)
)


def _known_models(connection: sa.Connection, name: str, example: bool) -> dict[Model, int]:
    rows = connection.execute(_MODELS, {"name": name, "example": example})
    return {Model(name, *facts): device_id for device_id, *facts in rows}


def resolve_alias(connection: sa.Connection, name: str) -> str:
    return connection.scalar(_ALIASED, {"alias": normalise_name(name)}) or name


def intern_device(connection: sa.Connection, device: Device, example: bool) -> int:
    """The id of the device's model. A description joins the only known model that it fits."""
    if not example:
        device = device.model_copy(update={"name": resolve_alias(connection, device.name)})
    model = model_of(device)
    if not model.unnamed:
        if device_id := _known_models(connection, model.name, example).get(model):
            return device_id
        hold(connection, Lock.DEVICES)
        known = _known_models(connection, model.name, example)
        fitting = [model] if model in known else [other for other in known if other.fits(model)]
        if len(fitting) == 1:
            (other,) = fitting
            learned = {
                name: fact for name, fact in _facts(model).items() if fact and not getattr(other, name)
            }
            if learned:
                update = devices.update().where(devices.c.id == known[other])
                connection.execute(update.values(**learned, properties=device.properties))
            return known[other]
    row = devices.insert().values(
        name=device.name,
        kind=device.kind,
        normal_name=model.name,
        example=example,
        properties=device.properties or {},
        **_facts(model),
    )
    return int(connection.execute(row.returning(devices.c.id)).scalar_one())


def _facts(model: Model) -> dict[str, str | None]:
    return {"sm_count": model.sm_count, "mig": model.mig, "power_mode": model.power_mode}


def list_devices(connection: sa.Connection) -> list[dict[str, Any]]:
    """Every device that a run uses, each with a `label` that no other has."""
    found = []
    labels = set()
    for row in connection.execute(_IN_USE):
        name = (
            f"unknown {(row.kind or '').upper() or 'device'}"
            if row.normal_name == UNKNOWN_DEVICE
            else row.name
        )
        details = [row.mig and f"MIG {row.mig}", row.power_mode, row.example and "example"]
        label = _with_details(name, details)
        if label in labels:
            label = _with_details(name, [*details, row.sm_count and f"{row.sm_count} SMs", f"no. {row.id}"])
        labels.add(label)
        shown = {column: getattr(row, column) for column in ("id", "name", "kind", "example", "properties")}
        found.append(shown | {"label": label})
    return found


def _with_details(name: str, details: list[Any]) -> str:
    known = ", ".join(filter(None, details))
    return f"{name} ({known})" if known else name


def matches_device(device: dict[str, Any], wanted: str) -> bool:
    """A filter names a device by id, label or name."""
    return wanted in (str(device["id"]), device["label"]) or normalise_name(wanted) == normalise_name(
        device["name"]
    )
