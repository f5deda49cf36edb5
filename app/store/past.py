"""Loads the recent figures of many series on one machine from their vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from warpboard.regression.noise import History, Ints

from ..database import in_lists
from ..tables.history import acknowledgements, layouts, vectors
from ..tables.runs import run_devices, runs
from .branches import PLACE
from .vectors import CASE_SHIFT, FIGURE, KEY

_LAYOUTS = sa.select(layouts.c.id, layouts.c.series).where(
    layouts.c.first_case <= sa.bindparam("last"), layouts.c.last_case >= sa.bindparam("first")
)
_ENTRIES = (
    sa.select(PLACE, runs.c.at, vectors.c.entry_id, vectors.c.layout_id, run_devices.c.run_id)
    .join_from(vectors, run_devices)
    # The product keeps the planner from reading the runs of other layouts.
    .join(runs, runs.c.id == run_devices.c.run_id + 0 * vectors.c.layout_id)
    .where(~runs.c.provisional)
)
_FIGURES = sa.select(vectors.c.entry_id, vectors.c.figures).where(
    vectors.c.entry_id.in_(sa.bindparam("entries", expanding=True))
)
_ACKNOWLEDGED = sa.select(acknowledgements.c.entry_id, acknowledgements.c.case_id).where(
    acknowledgements.c.entry_id.in_(sa.bindparam("entries", expanding=True))
)


class Entry(NamedTuple):
    """In the order of a history."""

    place: int
    at: int
    entry_id: int
    layout_id: int
    run_id: int


class Loaded(NamedTuple):
    history: History
    #: The clean runs' entries that share a case with the series, newest first.
    entries: Sequence[Entry]
    #: For each figure, its index in `entries`.
    origins: Ints
    #: By row, the acknowledged figures, counted back from the newest as 1.
    acknowledged: dict[int, list[int]]


def on_machine(device_id: int, machine: str | None) -> sa.ColumnElement[bool]:
    return (run_devices.c.device_id == device_id) & (run_devices.c.machine == machine)


def cases_among(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> set[int]:
    """The cases of the entries that `where` admits."""
    used = sa.select(vectors.c.layout_id).join_from(vectors, run_devices).join(runs).where(*where)
    found = connection.scalars(sa.select(layouts.c.series).where(layouts.c.id.in_(used)))
    return set(np.unique(np.frombuffer(b"".join(found), KEY) >> CASE_SHIFT).tolist())


def _overlaps(connection: sa.Connection, keys: Ints) -> dict[int, tuple[Ints, Ints]]:
    """For each layout that shares a case with `keys`: the rows that it has, and where it has them."""
    cases, found = keys >> CASE_SHIFT, {}
    for layout_id, packed in connection.execute(
        _LAYOUTS, {"first": int(cases.min()), "last": int(cases.max())}
    ):
        series = np.frombuffer(packed, KEY)
        # A case appears once in a layout.
        spots = np.minimum(np.searchsorted(series >> CASE_SHIFT, cases), len(series) - 1)
        if (series[spots] >> CASE_SHIFT == cases).any():
            rows = np.flatnonzero(series[spots] == keys)
            found[layout_id] = rows, spots[rows]
    return found


def _needed(
    entries: Sequence[Entry], overlaps: dict[int, tuple[Ints, Ints]], count: int, depth: int
) -> list[int]:
    """Which entries hold the newest `depth` results of some series."""
    taken, used, needed = np.zeros(count, np.int64), Counter[int](), []
    for index, (_, _, _, layout_id, _) in enumerate(entries):
        if used[layout_id] < depth:
            rows = overlaps[layout_id][0]
            if rows.size and taken[rows].min() < depth:
                taken[rows] += 1
                used[layout_id] += 1
                needed.append(index)
            else:
                used[layout_id] = depth
    return needed


def load(connection: sa.Connection, keys: Ints, depth: int, *where: sa.ColumnElement[bool]) -> Loaded:
    """The newest `depth` figures of each series among the entries that `where` admits."""
    overlaps = _overlaps(connection, keys)
    entries = [
        Entry._make(entry)
        for some in in_lists(list(overlaps))
        for entry in connection.execute(_ENTRIES.where(vectors.c.layout_id.in_(some), *where)).all()
    ]
    entries.sort(reverse=True)
    needed = _needed(entries, overlaps, len(keys), depth)
    packed: dict[int, bytes] = {}
    accepted: dict[int, list[int]] = {}
    for some in in_lists([entries[index].entry_id for index in needed]):
        packed.update((row[0], row[1]) for row in connection.execute(_FIGURES, {"entries": some}).all())
        for entry_id, case_id in connection.execute(_ACKNOWLEDGED, {"entries": some}).all():
            accepted.setdefault(entry_id, []).append(case_id)

    width = min(depth, len(needed))
    figures, origins = np.ones((width, len(keys))), np.zeros((width, len(keys)), np.int64)
    counts = np.zeros(len(keys), np.int64)
    acknowledged: dict[int, list[int]] = {}
    aligned = True
    for age, index in enumerate(needed):
        _, _, entry_id, layout_id, _ = entries[index]
        rows, spots = overlaps[layout_id]
        values = np.frombuffer(packed[entry_id], FIGURE)[spots]
        # While every run has every series, as is usual, each fills one line.
        if aligned := aligned and len(rows) == len(keys) and values.min() > 0:
            figures[age], origins[age] = values, index
            counts += 1
        else:
            usable = (values > 0) & (counts[rows] < width)
            rows = rows[usable]
            spot = counts[rows], rows
            figures[spot], origins[spot] = values[usable], index
            counts[rows] += 1
        if entry_id in accepted:
            for row in rows[np.isin(keys[rows] >> CASE_SHIFT, accepted[entry_id])].tolist():
                acknowledged.setdefault(row, []).append(int(counts[row]))
    since_reset = counts.copy()
    since_reset[list(acknowledged)] = [ages[0] for ages in acknowledged.values()]
    return Loaded(
        History(np.log(figures)[::-1].T, counts, since_reset), entries, origins[::-1].T, acknowledged
    )
