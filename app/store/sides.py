"""Reads stored runs as the sides of a comparison."""

from collections.abc import Container, Hashable, Sequence
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from warpboard.regression.measure import measure_of, sampling_error
from warpboard.regression.noise import Floats, Ints
from warpboard.regression.sides import Names, Place, Side

from ..tables.runs import STATUSES, cases, conditions, results, run_devices
from . import blocks
from .devices import list_devices
from .statements import among
from .vectors import series_key, time_keys

_ENTRIES = sa.select(run_devices).where(run_devices.c.run_id == sa.bindparam("run"))
_OUTLINES = (
    sa.select(*results.c["case_id", "run_device_id", "conditions_id", "status"])
    .where(results.c.run_id == sa.bindparam("run"))
    .order_by(results.c.position)
)
_TIMED = _OUTLINES.add_columns(
    *results.c["sample_count", "time", "time_trimmed"], results.c.time_high - results.c.time_low
)
_CASES = sa.select(*cases.c["suite", "benchmark", "variant"], sa.cast(cases.c.params, sa.Text), cases.c.id)
_LISTED_CASES = _CASES.where(among(cases.c.id, "cases"))
_RANGE_OF_CASES = _CASES.where(cases.c.id.between(sa.bindparam("first"), sa.bindparam("last")))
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
            first, last = min(unknown), max(unknown)
            # Cases that are run together were mostly numbered together, and a range is read in half the time.
            if last - first < 1.25 * len(unknown):
                rows = self._connection.execute(_RANGE_OF_CASES, {"first": first, "last": last}).all()
            else:
                rows = self._connection.execute(_LISTED_CASES, {"cases": unknown}).all()
            *words, params, ids = zip(*rows, strict=True)
            names = zip(*words, orjson.loads(f"[{','.join(params)}]"), ids, strict=True)
            self._names.update(zip(ids, names, strict=True))

    def _columns(self, query: sa.Select[Any], run: sa.Row[Any]) -> list[Sequence[Any]]:
        rows = self._connection.execute(query, {"run": run.id}).all()
        return list(zip(*rows, strict=True)) or [()] * len(query.selected_columns)

    def side(self, run: sa.Row[Any]) -> tuple[Side, Ints]:
        """The run, and the key of each result's series."""
        *outline, counts, times, steadies, spreads = self._columns(_TIMED, run)
        figures = np.array([times, steadies, spreads], float)
        figures[2] = sampling_error(figures[2], figures[1], np.array(counts))
        # Only the whole result tells why it has no time, or what it has instead.
        untimed = np.flatnonzero(np.isnan(figures[0])).tolist()
        side, (case_ids, _, conditions_ids, _) = self._side(run, outline, figures, untimed), outline
        keys = time_keys(case_ids, conditions_ids)
        for row in untimed:
            keys[row] = series_key(case_ids[row], conditions_ids[row], *side.kinds[row])
        return side, keys

    def outline(self, run: sa.Row[Any], measured: Container[Hashable]) -> Side:
        """The run, with the figures and messages of the `measured` cases alone."""
        outline = self._columns(_OUTLINES, run)
        rows = [row for row, case_id in enumerate(outline[0]) if case_id in measured]
        return self._side(run, outline, np.full((3, len(outline[0])), np.nan), rows)

    def _side(
        self, run: sa.Row[Any], outline: list[Sequence[Any]], figures: Floats, unread: list[int]
    ) -> Side:
        """The `unread` rows get their measure from the whole result."""
        case_ids, entry_ids, conditions_ids, statuses = outline
        self._learn_names(case_ids)
        kinds = [("time", "s")] * len(case_ids)
        messages: list[str | None] = [None] * len(case_ids)
        for (_, row), result in blocks.each_place(self._connection, [(run.id, row) for row in unread]):
            measure = measure_of(result)
            kinds[row], figures[:, row], messages[row] = measure[:2], measure[2:], result.get("message")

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
            positions=range(len(case_ids)),
            statuses=[STATUSES[status] for status in statuses],
            messages=messages,
            kinds=kinds,
            figures=figures,
        )
