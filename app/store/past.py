"""Loads the recent figures of many series on one machine from their vectors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from warpboard.regression.noise import History, Ints

from ..tables.history import acknowledgements, layouts, vectors
from ..tables.runs import run_devices, runs
from .branches import PLACE
from .statements import ZERO, among
from .vectors import CASE_SHIFT, FIGURE, KEY

_LAYOUTS = sa.select(layouts.c.id, layouts.c.series).where(
    layouts.c.first_case <= sa.bindparam("last"), layouts.c.last_case >= sa.bindparam("first")
)
_ENTRIES = (
    sa.select(vectors.c.layout_id, vectors.c.entry_id, PLACE.label("place"), runs.c.at, run_devices.c.run_id)
    .join_from(vectors, run_devices)
    # The product keeps the planner from reading the runs of other layouts.
    .join(runs, runs.c.id == run_devices.c.run_id + ZERO * vectors.c.layout_id)
    .where(~runs.c.provisional, among(vectors.c.layout_id, "layouts"))
    .order_by(PLACE.desc(), runs.c.at.desc(), vectors.c.entry_id.desc())
)
_FIGURES = sa.select(vectors.c.entry_id, vectors.c.figures).where(among(vectors.c.entry_id, "entries"))
_ACKNOWLEDGED = sa.select(acknowledgements.c.entry_id, acknowledgements.c.case_id).where(
    among(acknowledgements.c.entry_id, "entries")
)
#: By layout: the rows of the wanted series that it has, and where it has them.
_Overlaps = dict[int, tuple[Ints, Ints]]


class Loaded(NamedTuple):
    history: History
    #: The clean runs' entries that share a case with the series, newest first, as rows of _ENTRIES.
    entries: Sequence[Any]
    #: For each figure, its index in `entries`.
    origins: Ints
    #: By row, the acknowledged figures, counted back from the newest as 1.
    acknowledged: dict[int, list[int]]


def on_machine(device_id: int, machine: str | None) -> sa.ColumnElement[bool]:
    return (run_devices.c.device_id == device_id) & (run_devices.c.machine == machine)


def _overlaps(connection: sa.Connection, keys: Ints) -> _Overlaps:
    """Of each layout that shares a case with `keys`, even if under other conditions."""
    order, found = np.argsort(keys), {}
    cases = keys[order] >> CASE_SHIFT
    for layout_id, packed in connection.execute(_LAYOUTS, {"first": int(cases[0]), "last": int(cases[-1])}):
        series = np.frombuffer(packed, KEY)
        # A case appears once among the keys.
        nearest = np.minimum(np.searchsorted(cases, series >> CASE_SHIFT), len(cases) - 1)
        if (cases[nearest] == series >> CASE_SHIFT).any():
            rows = order[nearest]
            spots = np.flatnonzero(keys[rows] == series)
            found[layout_id] = rows[spots], spots
    return found


def _needed(
    entries: Sequence[Any], overlaps: _Overlaps, count: int, depth: int
) -> list[tuple[int, int, int]]:
    """The index, id and layout of the entries that hold the newest `depth` results of some series."""
    taken, needed = np.zeros(count, np.int64), []
    wanting = {layout_id: rows for layout_id, (rows, _) in overlaps.items() if rows.size}
    for index, entry in enumerate(entries):
        if (rows := wanting.get(layout_id := entry[0])) is None:
            continue
        so_far = taken[rows]
        if so_far[0] < depth or so_far.min() < depth:
            taken[rows] = so_far + 1
            needed.append((index, entry[1], layout_id))
        else:
            del wanting[layout_id]
    return needed


def load(connection: sa.Connection, keys: Ints, depth: int, *where: sa.ColumnElement[bool]) -> Loaded:
    """The newest `depth` figures of each series among the entries that `where` admits."""
    overlaps, count = _overlaps(connection, keys), len(keys)
    entries = connection.execute(_ENTRIES.where(*where), {"layouts": list(overlaps)}).all()
    needed = _needed(entries, overlaps, count, depth)
    chosen = {"entries": [entry_id for _, entry_id, _ in needed]}
    packed: dict[int, bytes] = dict(connection.execute(_FIGURES, chosen).all())
    accepted = defaultdict(list)
    for entry_id, case_id in connection.execute(_ACKNOWLEDGED, chosen):
        accepted[entry_id].append(case_id)

    # A line for each age, laid end to end. One spare cell takes the figures that are too old.
    width = min(depth, len(needed))
    figures, origins = np.ones(width * count + 1), np.zeros(width * count + 1, np.int64)
    next_cell = np.arange(count)
    acknowledged = defaultdict(list)
    for index, entry_id, layout_id in needed:
        rows, spots = overlaps[layout_id]
        values = np.frombuffer(packed[entry_id], FIGURE)[spots]
        if np.count_nonzero(usable := values > 0) < len(rows):
            rows, values = rows[usable], values[usable]
        cells = next_cell[rows]
        figures.put(cells, values, "clip")
        origins.put(cells, index, "clip")
        next_cell[rows] = cells + count
        if entry_id in accepted:
            marked = np.isin(keys[rows] >> CASE_SHIFT, accepted[entry_id]) & (cells < width * count)
            for cell in cells[marked].tolist():
                acknowledged[cell % count].append(cell // count + 1)
    counts = np.minimum(next_cell // count, width)
    since_reset = counts.copy()
    since_reset[list(acknowledged)] = [ages[0] for ages in acknowledged.values()]
    logs = np.log(figures[:-1]).reshape(width, count)[::-1].T
    history = History(logs, counts, since_reset)
    return Loaded(history, entries, origins[:-1].reshape(width, count)[::-1].T, dict(acknowledged))
