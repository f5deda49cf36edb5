"""Reads stored runs as the sides of a comparison."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
import orjson
import sqlalchemy as sa

from warpboard.regression.measure import Measure, measure_of, sampling_error
from warpboard.regression.noise import Ints
from warpboard.regression.sides import Names, Observation, Place, Side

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
_Named = TypeVar("_Named", bound=tuple[Any, ...])


def read_conditions(connection: sa.Connection) -> dict[int, dict[str, str]]:
    return {
        conditions_id: {
            name: value for name, value in zip(("timer", "cache", "clocks"), values, strict=True) if value
        }
        for conditions_id, *values in connection.execute(_CONDITIONS).all()
    }


def _from_columns(kind: type[_Named], *columns: Iterable[Any]) -> Iterator[_Named]:
    """A named tuple's own constructor is written in Python, and takes several times as long."""
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=False))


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

    def _names_of(self, case_ids: Sequence[int]) -> Iterator[Names]:
        if unknown := list(set(case_ids).difference(self._names)):
            rows = self._connection.execute(_CASES, {"cases": unknown}).all()
            *words, params, ids = zip(*rows, strict=True)
            names = zip(*words, orjson.loads(f"[{','.join(params)}]"), ids, strict=True)
            self._names.update(zip(ids, names, strict=True))
        return map(self._names.__getitem__, case_ids)

    def side(self, run: sa.Row[Any]) -> tuple[Side, Ints]:
        """The run, and the key of each result's series."""
        rows = self._connection.execute(_RESULTS, {"run": run.id}).all()
        columns = zip(*rows, strict=True) if rows else repeat((), len(_RESULTS.selected_columns))
        case_ids, entry_ids, conditions_ids, statuses, counts, times, steadies, spreads = columns
        errors = sampling_error(spreads, steadies, np.array(counts)).tolist()
        found = list(
            _from_columns(
                Observation,
                case_ids,
                self._names_of(case_ids),
                map(self._places(run).__getitem__, entry_ids),
                map(self._conditions.__getitem__, conditions_ids),
                range(len(rows)),
                map(STATUSES.__getitem__, statuses),
                repeat(None),
                _from_columns(Measure, repeat("time"), repeat("s"), times, steadies, errors),
            )
        )
        keys = time_keys(case_ids, conditions_ids)
        # Only the whole result tells why it has no time, or what it has instead.
        untimed = [(run.id, position) for position, time in enumerate(times) if time is None]
        for (_, position), result in blocks.read_places(self._connection, untimed).items():
            measure = measure_of(result)
            found[position] = found[position]._replace(message=result.get("message"), measure=measure)
            keys[position] = series_key(case_ids[position], conditions_ids[position], *measure[:2])

        def read(wanted: Sequence[Observation]) -> list[blocks.ResultData]:
            stored = blocks.read_places(self._connection, [(run.id, each.position) for each in wanted])
            return [stored[run.id, each.position] for each in wanted]

        return Side(run.header, found, read), keys
