"""Each run's figures on one device as one array, so that thousands of histories load from a few rows.

A series is a case under one set of conditions, measured by one metric. Its key is an int64: the case's id in
the upper half, then a checksum of the rest, then two bits for the direction of its unit. A layout is a sorted
array of keys, and a vector holds a float64 for each: the result's steady figure, or NaN.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from warpboard.regression.measure import direction, measure_of
from warpboard.regression.noise import Ints

from ..database import upsert
from ..tables.history import layouts, unanalysed, vectors

KEY, FIGURE, CASE_SHIFT = "<i8", "<f8", 32
_FIND_LAYOUT = sa.select(layouts.c.id).where(layouts.c.hash == sa.bindparam("hash"))
_ADD_VECTOR, _QUEUE = vectors.insert(), unanalysed.insert()


@lru_cache(maxsize=1024)
def _lower_half(conditions_id: int, metric: str, unit: str) -> int:
    return zlib.crc32(f"{conditions_id} {metric} {unit}".encode()) & ~3 | direction(unit) + 1


def series_key(case_id: int, conditions_id: int, metric: str = "time", unit: str = "s") -> int:
    return case_id << CASE_SHIFT | _lower_half(conditions_id, metric, unit)


def time_keys(case_ids: Sequence[int], conditions_ids: Sequence[int]) -> Ints:
    """The `series_key` of many timed results."""
    halves = {conditions_id: series_key(0, conditions_id) for conditions_id in set(conditions_ids)}
    keys: Ints = np.array(case_ids, KEY) << CASE_SHIFT
    return keys | np.array([halves[each] for each in conditions_ids], np.int64)


def direction_of(key: int) -> int:
    return (key & 3) - 1


def _intern_layout(connection: sa.Connection, keys: Sequence[int]) -> int:
    packed = np.array(keys, KEY).tobytes()
    wanted = {"hash": hashlib.sha256(packed).digest()[:16]}
    if layout_id := connection.scalar(_FIND_LAYOUT, wanted):
        return int(layout_id)
    row = {"series": packed, "first_case": keys[0] >> CASE_SHIFT, "last_case": keys[-1] >> CASE_SHIFT}
    connection.execute(upsert(connection, layouts).on_conflict_do_nothing(), row | wanted)
    return int(connection.execute(_FIND_LAYOUT, wanted).scalar_one())


def store(
    connection: sa.Connection, rows: Sequence[tuple[Any, ...]], results: Sequence[Mapping[str, Any]]
) -> None:
    """`rows` are a run's rows of the `results` table, and `results` the same in document form."""
    entries: defaultdict[int, dict[int, float | None]] = defaultdict(dict)
    for (_, _, case_id, entry_id, conditions_id, *_, figure, _), result in zip(rows, results, strict=True):
        metric, unit = "time", "s"
        if figure is None:
            metric, unit, _, figure, _ = measure_of(result)
        entries[entry_id][series_key(case_id, conditions_id, metric, unit)] = figure
    for entry_id, figures in entries.items():
        keys = sorted(figures)
        packed = np.array([figures[key] for key in keys], FIGURE).tobytes()
        layout_id = _intern_layout(connection, keys)
        connection.execute(_ADD_VECTOR, {"entry_id": entry_id, "layout_id": layout_id, "figures": packed})
        connection.execute(_QUEUE, {"entry_id": entry_id})
