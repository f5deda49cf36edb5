"""Gathers both sides of a comparison, and the history behind it, from the database."""

import uuid
from collections import defaultdict
from typing import Any

import numpy as np
import sqlalchemy as sa

from warpboard.document import Run
from warpboard.regression.comparison import compare
from warpboard.regression.judging import Past, Repeats
from warpboard.regression.noise import WINDOW, History, Ints
from warpboard.regression.report import matching
from warpboard.regression.sides import BRANCH_PREFIX, Side
from warpboard.regression.thresholds import Thresholds, overridden

from .. import clock
from ..database import Database
from ..errors import NotFound
from ..tables.runs import run_devices, runs
from . import past
from .branches import PLACE, Branch, find_branch
from .ingest import Submission
from .runs import find_run
from .sides import SideReader
from .thresholds import read_thresholds

RECENT_RUNS = 50


def _load_past(
    connection: sa.Connection, new: Side, keys: Ints, *where: sa.ColumnElement[bool]
) -> tuple[Past, int | None]:
    """Each result's history on its machine, else on its device, and the newest run among them."""
    count = len(keys)
    by_place = defaultdict(list)
    for row, place in enumerate(new.places):
        by_place[place].append(row)
    history = History(np.zeros((count, WINDOW)), np.zeros(count, np.int64), np.zeros(count, np.int64))
    borrowed, newest = np.zeros(count, bool), []
    for place, own_rows in by_place.items():
        assert place.device_id
        rows = np.array(own_rows)
        scopes = past.on_machine(place.device_id, place.machine), run_devices.c.device_id == place.device_id
        for borrowing, scope in enumerate(scopes):
            loaded = past.load(connection, keys[rows], WINDOW, scope, *where)
            logs, counts, since_reset = loaded.history
            history.logs[rows, WINDOW - logs.shape[1] :] = logs
            history.counts[rows], history.since_reset[rows] = counts, since_reset
            borrowed[rows] = borrowing & (counts > 0)
            newest += [(not borrowing, entry.place, entry.at, entry.run_id) for entry in loaded.entries[:1]]
            if not (rows := rows[counts == 0]).size:
                break
    return Past(history, borrowed), max(newest)[-1] if newest else None


def _find_run(connection: sa.Connection, name: str) -> sa.Row[Any]:
    try:
        return find_run(connection, name)
    except NotFound as error:
        on_branch = sa.select(runs.c.id).where(find_branch(connection, name).condition()).limit(1)
        if connection.scalar(on_branch):
            raise NotFound(f"{error}; did you mean {BRANCH_PREFIX}{name}?") from None
        raise


def _resolve(connection: sa.Connection, name: str) -> sa.Row[Any]:
    """A run by its id, or a branch's newest."""
    if not name.startswith(BRANCH_PREFIX):
        return _find_run(connection, name)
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
    reader = SideReader(connection)
    new, keys = reader.side(run)
    new = new._replace(header={**new.header, "id": public_id, "name": public_id})
    by_level = not base or base.startswith(BRANCH_PREFIX)
    branch = find_branch(connection, base.removeprefix(BRANCH_PREFIX) if base and by_level else None)
    base_run = _find_run(connection, base) if base and not by_level else None
    where = _before(base_run if base_run and base_run.at > run.at else run, branch)
    history, newest = _load_past(
        connection, new, keys, branch.condition(), runs.c.public_id != public_id, *where
    )
    if base_run:
        old = reader.side(base_run)[0]
    elif newest:
        # A case that has a level is judged by that, and needs no figure of the newest run.
        apart = np.flatnonzero(~new.positive() | (history.history.counts == 0)).tolist()
        newest_run = connection.execute(sa.select(runs).where(runs.c.id == newest)).one()
        old = reader.outline(newest_run, {new.cases[row] for row in apart})
    else:
        old = Side({})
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
