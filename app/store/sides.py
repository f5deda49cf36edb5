"""Reads stored runs as the sides of a comparison."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from warpboard.regression.measure import measure_of, sampling_error
from warpboard.regression.noise import Ints
from warpboard.regression.sides import Names, Place, Side

from ..tables.runs import STATUSES, cases, conditions, results, run_devices
from . import blocks
from .devices import list_devices
from .statements import among
from .vectors import series_key, time_keys

_ENTRIES = sa.select(run_devices).where(run_devices.c.run_id == sa.bindparam("run"))
_RESULTS = (
    sa.select(*results.c["case_id", "run_device_id", "conditions_id", "status", "sample_count"])
    .add_columns(results.c.time, results.c.time_trimmed, results.c.time_high - results.c.time_low)
    .where(results.c.run_id == sa.bindparam("run"))
    .order_by(results.c.position)
)
_CASES = sa.select(
    *cases.c["suite", "benchmark", "variant"], sa.cast(cases.c.params, sa.Text), cases.c.id
).where(among(cases.c.id, "cases"))
_CONDITIONS = sa.select(*conditions.c["id", "timer", "cache", "clocks"])


def read_conditions(connection: sa.Connection) -> dict[int, dict[str, str]]:
    return {
        conditions_id: {
            name: value for name, value in zip(("timer", "cache", "clocks"), values, strict=True) if value
        }
        for conditions_id, *values in connection.execute(_CONDITIONS).all()
    }


class SideReader:
    """Its sides share what it knows of cases, devices and conditions."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._labels = {device["id"]: device["label"] for device in list_devices(connection)}
        self._conditions = read_conditions(connection)
        self._names: dict[int, Names] = {}

    def _places(self, run: sa.Row[Any]) -> dict[int, Place]:
        return {
            entry.id: Place(
                entry.label,
                self._labels[entry.device_id],
                entry.device_id,
                entry.machine,
                run.header["devices"][entry.label].get("properties", {}),
                entry.device_id,
            )
            for entry in self._connection.execute(_ENTRIES, {"run": run.id})
        }

    def _learn_names(self, case_ids: Sequence[int]) -> None:
        if unknown := list(set(case_ids).difference(self._names)):
            rows = self._connection.execute(_CASES, {"cases": unknown}).all()
            *words, params, ids = zip(*rows, strict=True)
            names = zip(*words, orjson.loads(f"[{','.join(params)}]"), ids, strict=True)
            self._names.update(zip(ids, names, strict=True))

    def side(self, run: sa.Row[Any]) -> tuple[Side, Ints]:
        """The run, and the key of each result's series."""
        rows = self._connection.execute(_RESULTS, {"run": run.id}).all()
        columns = zip(*rows, strict=True) if rows else [()] * len(_RESULTS.selected_columns)
        case_ids, entry_ids, conditions_ids, statuses, counts, times, steadies, spreads = columns
        self._learn_names(case_ids)
        figures = np.array([times, steadies, spreads], float)
        figures[2] = sampling_error(figures[2], figures[1], np.array(counts))
        keys, kinds = time_keys(case_ids, conditions_ids), [("time", "s")] * len(rows)
        messages: list[str | None] = [None] * len(rows)
        # Only the whole result tells why it has no time, or what it has instead.
        untimed = [(run.id, row) for row in np.flatnonzero(np.isnan(figures[0])).tolist()]
        for (_, row), result in blocks.each_place(self._connection, untimed):
            measure = measure_of(result)
            kinds[row], figures[:, row], messages[row] = measure[:2], measure[2:], result.get("message")
            keys[row] = series_key(case_ids[row], conditions_ids[row], *kinds[row])

        def read(wanted: Sequence[int]) -> list[blocks.ResultData]:
            stored = blocks.read_places(self._connection, [(run.id, row) for row in wanted])
            return [stored[run.id, row] for row in wanted]

        places, known = self._places(run), self._conditions
        return Side(
            header=run.header,
            read=read,
            cases=case_ids,
            names=self._names,
            places=[places[entry_id] for entry_id in entry_ids],
            conditions=[known[conditions_id] for conditions_id in conditions_ids],
            positions=range(len(rows)),
            statuses=[STATUSES[status] for status in statuses],
            messages=messages,
            kinds=kinds,
            figures=figures,
        ), keys
