"""Gathers both sides of a comparison, and the history behind it, from the database."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from warpboard.document import Run
from warpboard.regression.comparison import compare
from warpboard.regression.judging import Past, Repeats
from warpboard.regression.measure import Measure, measure_of, sampling_error
from warpboard.regression.noise import WINDOW, History
from warpboard.regression.report import matching
from warpboard.regression.sides import BRANCH_PREFIX, Observation, Place, Side
from warpboard.regression.thresholds import Thresholds, overridden

from .. import clock
from ..database import Database
from ..errors import NotFound
from ..tables.runs import STATUSES, cases, conditions, results, run_devices, runs
from . import blocks, past
from .branches import PLACE, Branch, find_branch
from .devices import list_devices
from .ingest import Submission
from .runs import find_run
from .thresholds import read_thresholds
from .vectors import series_key

RECENT_RUNS = 50
_ENTRIES = sa.select(run_devices).where(run_devices.c.run_id == sa.bindparam("run"))
_RESULTS = (
    sa.select(*results.c["position", "case_id", "run_device_id", "conditions_id", "status", "sample_count"])
    .add_columns(*results.c["time", "time_low", "time_high", "time_trimmed"])
    .where(results.c.run_id == sa.bindparam("run"))
    .order_by(results.c.position)
)
_CASES = sa.select(*cases.c["id", "suite", "benchmark", "variant", "params"]).where(
    cases.c.id.in_(sa.select(results.c.case_id).where(results.c.run_id == sa.bindparam("run")))
)
_CONDITIONS = sa.select(*conditions.c["id", "timer", "cache", "clocks"])
# A named tuple's own constructor is written in Python, and takes three times as long.
_measure, _observation = partial(tuple.__new__, Measure), partial(tuple.__new__, Observation)
_NOTHING = Side({}, (), lambda _: [])


def read_conditions(connection: sa.Connection) -> dict[int, dict[str, str]]:
    return {
        conditions_id: {
            name: value for name, value in zip(("timer", "cache", "clocks"), values, strict=True) if value
        }
        for conditions_id, *values in connection.execute(_CONDITIONS).all()
    }


class _Reader:
    """Reads runs as sides, which share what they know of cases, devices and conditions."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._labels = {device["id"]: device["label"] for device in list_devices(connection)}
        self._conditions = read_conditions(connection)
        self._names: dict[int, dict[str, Any]] = {}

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

    def _learn_names(self, run_id: int) -> None:
        self._names |= {
            case_id: {
                "suite": suite,
                "benchmark": benchmark,
                "variant": variant,
                "params": params,
                "case_id": case_id,
            }
            for case_id, suite, benchmark, variant, params in self._connection.execute(
                _CASES, {"run": run_id}
            ).all()
        }

    def side(self, run: sa.Row[Any]) -> tuple[Side, list[int]]:
        """The run, and the id of each result's conditions."""
        run_id, names, known = run.id, self._names, self._conditions
        places, rows = self._places(run), self._connection.execute(_RESULTS, {"run": run_id}).all()
        found, untimed = [], []
        for position, case_id, entry_id, conditions_id, status, count, time, low, high, steady in rows:
            if case_id not in names:
                self._learn_names(run_id)
            if time is None:
                untimed.append((run_id, position))
            measure = _measure(("time", "s", time, steady, sampling_error(low, high, steady, count)))
            place, under = places[entry_id], known[conditions_id]
            found.append(
                _observation(
                    (case_id, names[case_id], place, under, position, STATUSES[status], None, measure)
                )
            )
        for (_, position), result in blocks.read_places(self._connection, untimed).items():
            found[position] = found[position]._replace(
                message=result.get("message"), measure=measure_of(result)
            )

        def read(wanted: Sequence[Observation]) -> list[blocks.ResultData]:
            stored = blocks.read_places(self._connection, [(run_id, each.position) for each in wanted])
            return [stored[run_id, each.position] for each in wanted]

        return Side(run.header, found, read), [row[3] for row in rows]


def _load_past(
    connection: sa.Connection, new: Side, conditions_ids: Sequence[int], *where: sa.ColumnElement[bool]
) -> tuple[Past, int | None]:
    """Each observation's history on its machine, else on its device, and the newest run among them."""
    count = len(new.observations)
    keys = np.zeros(count, np.int64)
    by_place = defaultdict(list)
    for row, (found, conditions_id) in enumerate(zip(new.observations, conditions_ids, strict=True)):
        assert isinstance(found.case, int)
        keys[row] = series_key(found.case, conditions_id, found.measure[0], found.measure[1])
        by_place[found.place].append(row)
    history = History(np.zeros((count, WINDOW)), np.zeros(count, np.int64), np.zeros(count, np.int64))
    borrowed, newest = np.zeros(count, bool), []
    for place, own_rows in by_place.items():
        assert place.device_id
        rows = np.array(own_rows)
        for borrowing in (False, True):
            scope = (
                run_devices.c.device_id == place.device_id
                if borrowing
                else past.on_machine(place.device_id, place.machine)
            )
            loaded = past.load(connection, keys[rows], WINDOW, scope, *where)
            logs, counts, since_reset = loaded.history
            history.logs[rows, WINDOW - logs.shape[1] :] = logs
            history.counts[rows], history.since_reset[rows] = counts, since_reset
            borrowed[rows] = borrowing & (counts > 0)
            newest += [(not borrowing, entry.place, entry.at, entry.run_id) for entry in loaded.entries[:1]]
            if not (rows := rows[counts == 0]).size:
                break
    return Past(history, borrowed), max(newest)[-1] if newest else None


def _resolve(connection: sa.Connection, name: str) -> sa.Row[Any]:
    """A run by its id, or a branch's newest."""
    if not name.startswith(BRANCH_PREFIX):
        return find_run(connection, name)
    branch = find_branch(connection, name.removeprefix(BRANCH_PREFIX))
    newest = sa.select(runs).where(branch.condition()).order_by(runs.c.at.desc(), runs.c.id.desc()).limit(1)
    if run := connection.execute(newest).first():
        return run
    raise NotFound(f"there is no run on {name}")


def _before(run: sa.Row[Any], branch: Branch) -> list[sa.ColumnElement[bool]]:
    earlier = [sa.or_(runs.c.at < run.at, (runs.c.at == run.at) & (runs.c.id < run.id))]
    if run.committed_at and run.branch in branch.names:
        # An old commit that is measured late stands against its own past.
        earlier.append(sa.or_(runs.c.committed_at.is_(None), run.committed_at >= PLACE))
    return earlier


def _compare(
    connection: sa.Connection,
    base: str | None,
    run: sa.Row[Any],
    public_id: str,
    thresholds: Thresholds,
    repeats: Repeats | None = None,
) -> dict[str, Any]:
    reader = _Reader(connection)
    new, conditions_ids = reader.side(run)
    new = new._replace(header={**new.header, "id": public_id, "name": public_id})
    by_level = not base or base.startswith(BRANCH_PREFIX)
    branch = find_branch(connection, base.removeprefix(BRANCH_PREFIX) if base and by_level else None)
    base_run = find_run(connection, base) if base and not by_level else None
    where = _before(base_run if base_run and base_run.at > run.at else run, branch)
    history, newest = _load_past(
        connection, new, conditions_ids, branch.condition(), runs.c.public_id != public_id, *where
    )
    if by_level and newest:
        base_run = connection.execute(sa.select(runs).where(runs.c.id == newest)).one()
    old = reader.side(base_run)[0] if base_run else _NOTHING
    old = old._replace(header={**old.header, "name": base or BRANCH_PREFIX + branch.names[0]})
    return compare(old, new, history, by_level, overridden(read_thresholds(connection), thresholds), repeats)


def compare_stored(
    connection: sa.Connection, base: str | None, new: str, thresholds: Thresholds, match: str = ""
) -> dict[str, Any]:
    """Each side is a run's id or `branch:NAME`; no base means the default branch."""
    run = _resolve(connection, new)
    comparison = _compare(connection, base, run, run.public_id, thresholds)
    branch = find_branch(connection, base.removeprefix(BRANCH_PREFIX) if base else None)
    in_baseline = connection.scalar(
        sa.select(runs.c.id).where(runs.c.id == run.id, ~runs.c.provisional, branch.condition())
    )
    return comparison | {"cases": matching(comparison["cases"], match), "in_baseline": bool(in_baseline)}


def compare_unstored(
    database: Database, base: str | None, run: Run, thresholds: Thresholds, repeats: Repeats
) -> dict[str, Any]:
    """Stores the run and rolls that back, so that its cases and devices are known as if it were kept."""
    stand_in = run.model_copy(update={"id": str(uuid.uuid4())})
    submission = Submission(stand_in)
    with database.write() as connection:
        submission.store(connection)
        comparison = _compare(
            connection, base, find_run(connection, stand_in.id), run.id, thresholds, repeats
        )
        connection.rollback()
    return comparison


def recent_runs(connection: sa.Connection) -> list[dict[str, Any]]:
    """Enough of the newest runs to choose a side from."""
    newest = sa.select(*runs.c["public_id", "at", "branch", "commit", "summary"]).order_by(
        runs.c.at.desc(), runs.c.id.desc()
    )
    return [
        {
            "id": public_id,
            "at": clock.to_iso(at),
            "branch": branch,
            "commit": commit,
            "suites": summary["suites"],
        }
        for public_id, at, branch, commit, summary in connection.execute(newest.limit(RECENT_RUNS))
    ]
