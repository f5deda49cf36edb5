"""What else changed between the two results on either side of a change point."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from warpboard.regression import differences
from warpboard.regression.measure import measure_of
from warpboard.regression.sides import Place

from .. import clock
from ..tables.runs import run_devices, runs
from . import blocks
from .statements import among

_ENTRIES = (
    sa.select(
        *run_devices.c["id", "run_id", "label", "machine"], *runs.c["public_id", "commit", "at", "header"]
    )
    .join_from(run_devices, runs)
    .where(among(run_devices.c.id, "entries"))
)


class Spot(NamedTuple):
    entry_id: int
    position: int


def _place(entry: sa.Row[Any]) -> Place:
    device = entry.header["devices"][entry.label]
    return Place(entry.label, device["name"], None, entry.machine, device.get("properties", {}))


def explain(connection: sa.Connection, steps: Sequence[tuple[Spot, Spot]]) -> list[dict[str, Any]]:
    """For each last result of an old level and first of a new one."""
    wanted = list({spot.entry_id for step in steps for spot in step})
    entries = {entry.id: entry for entry in connection.execute(_ENTRIES, {"entries": wanted})}
    places = {spot: (entries[spot.entry_id].run_id, spot.position) for step in steps for spot in step}
    stored = blocks.read_places(connection, places.values())
    explained = []
    for before, after in steps:
        old, new = entries[before.entry_id], entries[after.entry_id]
        results = stored[places[before]], stored[places[after]]
        explained.append(
            {
                "run_id": new.public_id,
                "previous_run_id": old.public_id,
                "at": clock.to_iso(new.at),
                "commits": {"from": old.commit, "to": new.commit},
                "environment": differences.between_runs(old.header, new.header)
                + differences.between_places([(_place(old), _place(new))]),
                "telemetry": differences.between_results(*results),
                "unit": measure_of(results[1]).unit,
                "reproduce": results[1].get("reproduce"),
            }
        )
    return explained
