"""Keeps the table of change points up to date, away from the path that stores runs.

Storing a run only queues its entries. A read works off a short queue itself, and a thread works off a long
one while no runs arrive. The unit of work is one layout on one machine.
"""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from warpboard.regression.changes import DEPTH, find_changes
from warpboard.regression.noise import Ints
from warpboard.regression.thresholds import chosen_percent, smallest_change

from ..database import Database, put, upsert
from ..tables.history import changes, layouts, unanalysed, vectors
from ..tables.runs import cases, deleted_runs, run_devices, runs, settings
from . import past
from .branches import default_branches, on_branch
from .statements import ZERO, among
from .thresholds import read_thresholds
from .vectors import CASE_SHIFT, KEY, direction_of

QUIET_SECONDS = 3
# Runs that never stop arriving hold the work back for this many times QUIET_SECONDS.
PATIENCE_TICKS = 20
SHORT_QUEUE, FEW_SERIES = 1000, 2000
# Series searched at once: enough to spread the overhead, few enough to stay in the cache.
BATCH = 512
_PREMISES_SETTING = "analysed_under"
_UNIT = (run_devices.c.device_id, run_devices.c.machine, vectors.c.layout_id)
_QUEUED = sa.select(*_UNIT).select_from(unanalysed).join(run_devices).join(vectors)
_log = logging.getLogger(__name__)


def _count(connection: sa.Connection, table: sa.FromClause) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0


def _changed_premises(connection: sa.Connection) -> str | None:
    """What every change point depends on besides its entries, if that is not as it was."""
    premises = [default_branches(connection), read_thresholds(connection), _count(connection, deleted_runs)]
    now = orjson.dumps(premises).decode()
    before = connection.scalar(sa.select(settings.c.value).where(settings.c.name == _PREMISES_SETTING))
    return now if now != before else None


def _queue_everything(connection: sa.Connection, premises: str) -> None:
    newest = (
        sa.select(sa.func.max(vectors.c.entry_id))
        .join_from(vectors, run_devices)
        .where(sa.true())  # Without a WHERE, SQLite reads ON CONFLICT as part of the join.
        .group_by(*_UNIT)
    )
    connection.execute(
        upsert(connection, unanalysed).from_select(["entry_id"], newest).on_conflict_do_nothing()
    )
    put(connection, settings, name=_PREMISES_SETTING, value=premises)


def _thresholds_of(connection: sa.Connection, keys: Ints) -> list[float]:
    case_ids, chosen = (keys >> CASE_SHIFT).tolist(), {}
    if thresholds := read_thresholds(connection):
        named = sa.select(*cases.c["id", "suite", "benchmark"]).where(among(cases.c.id, case_ids))
        chosen = {
            case_id: chosen_percent(thresholds, *names) for case_id, *names in connection.execute(named)
        }
    return [smallest_change(chosen.get(case_id)) for case_id in case_ids]


def _find(connection: sa.Connection, keys: Ints, machine: sa.ColumnElement[bool]) -> Iterator[dict[str, Any]]:
    """The rows of `changes` for these series."""
    loaded = past.load(connection, keys, DEPTH, machine, on_branch(connection))
    thresholds = _thresholds_of(connection, keys)
    for all_rows, logs in loaded.history.by_length(2):
        length = logs.shape[1]
        for first in range(0, len(all_rows), BATCH):
            rows = all_rows[first : first + BATCH].tolist()
            resets = [[length - age for age in loaded.acknowledged.get(row, ())] for row in rows]
            found = find_changes(logs[first : first + BATCH], [thresholds[row] for row in rows], resets)
            for index, steps in found.items():
                key, origins = int(keys[rows[index]]), loaded.origins[rows[index], -length:]
                for start, before, after in steps:
                    entry = loaded.entries[origins[start]]
                    yield {
                        "entry_id": entry.entry_id,
                        "series": key,
                        "case_id": key >> CASE_SHIFT,
                        "previous_entry_id": loaded.entries[origins[start - 1]].entry_id,
                        "run_id": entry.run_id,
                        "at": entry.place,
                        "before": before,
                        "after": after,
                        "size": (math.log(after) - math.log(before)) * (direction_of(key) or 1),
                        "directed": bool(direction_of(key)),
                    }


def _replace_changes(
    connection: sa.Connection, keys: Ints, machine: sa.ColumnElement[bool], found: list[dict[str, Any]]
) -> None:
    entries = sa.select(run_devices.c.id).where(machine)
    # The sum keeps the planner from trying every series on every entry.
    outdated = changes.c.entry_id.in_(entries), among(changes.c.series + ZERO, keys.tolist())
    connection.execute(changes.delete().where(*outdated))
    # A run may have been deleted meanwhile, which queues everything again.
    remaining = set(connection.scalars(entries)) if found else set()
    if found := [row for row in found if row["entry_id"] in remaining]:
        connection.execute(upsert(connection, changes).on_conflict_do_nothing(), found)


class Analyst:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._working, self._stopped = threading.Lock(), threading.Event()

    def step(self) -> bool:
        """Do one unit of work, the newest first; False if there was none."""
        with self._working:
            with self._database.read() as connection:
                premises = _changed_premises(connection)
            if premises:
                with self._database.write() as connection:
                    _queue_everything(connection, premises)
            with self._database.read() as connection:
                unit = connection.execute(_QUEUED.order_by(unanalysed.c.entry_id.desc()).limit(1)).first()
                if not unit:
                    return False
                machine = past.on_machine(unit.device_id, unit.machine)
                own = _QUEUED.where(machine, vectors.c.layout_id == unit.layout_id)
                done = list(connection.scalars(own.with_only_columns(unanalysed.c.entry_id)))
                packed = connection.execute(sa.select(layouts.c.series).where(layouts.c.id == unit.layout_id))
                keys = np.frombuffer(packed.scalar_one(), KEY)
                found = list(_find(connection, keys, machine))
            with self._database.write() as connection:
                _replace_changes(connection, keys, machine, found)
                connection.execute(unanalysed.delete().where(among(unanalysed.c.entry_id, done)))
        return True

    def catch_up(self) -> int:
        """Work off a short queue. Returns the number of entries that are left to the thread."""
        with self._database.read() as connection:
            waiting = vectors if _changed_premises(connection) else unanalysed
            if not (pending := _count(connection, waiting)) or pending > SHORT_QUEUE:
                return pending
            queued = _QUEUED if waiting is unanalysed else sa.select(*_UNIT).join_from(vectors, run_devices)
            units = queued.distinct().subquery()
            sizes = sa.select(sa.func.length(layouts.c.series)).join_from(
                units, layouts, layouts.c.id == units.c.layout_id
            )
            series = [size // np.dtype(KEY).itemsize for size in connection.scalars(sizes)]
        # However small a unit is, it costs a few statements.
        if sum(max(count, FEW_SERIES // 40) for count in series) > FEW_SERIES:
            return pending
        for _ in series:
            self.step()
        return 0

    def _newest_run(self) -> int:
        with self._database.read() as connection:
            return int(connection.scalar(sa.select(sa.func.max(runs.c.id))) or 0)

    def _work(self, newest_run: int) -> None:
        """Until the queue is empty or, after one unit at least, another run has arrived."""
        began = time.monotonic()
        # Resting as long as it worked leaves requests half of the interpreter.
        while self.step() and not self._stopped.wait(time.monotonic() - began):
            if self._newest_run() != newest_run:
                return
            began = time.monotonic()

    def _watch(self) -> None:
        seen = busy_ticks = 0
        while not self._stopped.wait(QUIET_SECONDS):
            try:
                before, seen = seen, self._newest_run()
                busy_ticks = 0 if seen == before else busy_ticks + 1
                if seen and not 0 < busy_ticks < PATIENCE_TICKS:
                    self._work(seen)
            except sa.exc.SQLAlchemyError as error:
                _log.warning("change points are not up to date: %s", error)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self._watch, name="analyst", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            thread.join()
