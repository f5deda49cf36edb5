"""Finds the latest result of each selected case, as a row of its figures or in document form."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from warpboard.units import rates

from .. import clock
from ..database import in_lists
from ..tables.runs import STATUSES, cases, latest, results, run_devices, runs
from . import blocks
from .branches import default_branches
from .latest import PREFERRED, best_results
from .paging import cut, read_cursor
from .runs import find_run
from .selection import Selection
from .statements import ZERO, among

#: How many cases one statement asks about.
FEWEST_CASES, MOST_CASES = 50, 1000
_OF_RESULT = tuple(results.c["run_device_id", "sample_count", "time", "time_low", "time_high", "status"])
_Made = TypeVar("_Made")
_OK = STATUSES.index("ok")
_ON_BRANCH = sa.select(runs.c.id, runs.c.summary).where(runs.c.branch == sa.bindparam("branch"))
_ORIGINS = (
    sa.select(*run_devices.c["id", "machine"])
    .add_columns(*runs.c["public_id", "at", "commit", "branch", "provisional"])
    .join_from(run_devices, runs)
    .where(among(run_devices.c.id, "entries"))
)


class ResultRow(NamedTuple):
    """The columns of `latest`, and then `_OF_RESULT`."""

    case_id: int
    device_id: int
    conditions_id: int
    standing: int
    at: int
    run_id: int
    position: int
    entry_id: int
    sample_count: int
    time: float | None
    time_low: float | None
    time_high: float | None
    status: int

    @property
    def stand_in(self) -> bool:
        """Shown only because the branch has no clean result for the case."""
        return not self.standing & PREFERRED


def _chosen_runs(connection: sa.Connection, selection: Selection) -> list[int] | None:
    """Their row ids, or None for the default branch, whose results `latest` has at hand."""
    if selection.runs:
        return [find_run(connection, public_id).id for public_id in selection.runs]
    if selection.branch is None or selection.branch in default_branches(connection):
        return None
    suites, on_branch = set(selection.suites), connection.execute(_ON_BRANCH, {"branch": selection.branch})
    return [run_id for run_id, summary in on_branch if not suites or suites.intersection(summary["suites"])]


def _candidates(of_runs: bool) -> sa.Subquery:
    if of_runs:
        return best_results(sa.true(), among(results.c.case_id, "cases"), among(runs.c.id, "runs")).subquery()
    return sa.select(latest).where(among(latest.c.case_id, "cases")).subquery()


@cache
def _rows_query(of_runs: bool, of_devices: bool) -> sa.Executable:
    best = _candidates(of_runs)
    query = sa.select(best, *_OF_RESULT).join_from(
        best, results, (results.c.run_id == best.c.run_id) & (results.c.position == best.c.position)
    )
    return query.where(among(best.c.device_id, "devices")) if of_devices else query


@cache
def _counts_query(of_runs: bool) -> sa.Executable:
    best = _candidates(of_runs)
    return sa.select(best.c.device_id, sa.func.count()).group_by(best.c.device_id)


def count_rows(connection: sa.Connection, selection: Selection) -> dict[int, int]:
    """By device id, of every device."""
    run_ids = _chosen_runs(connection, selection)
    values = {"runs": run_ids, "cases": selection.find_case_ids(connection)}
    return dict(connection.execute(_counts_query(run_ids is not None), values).all())


def _current(rows: list[ResultRow]) -> list[ResultRow]:
    """A skip or a failure gives way to a result under other conditions that outranks it."""
    if not (troubled := {row[:2] for row in rows if row.status != _OK}):
        return rows
    ranked = sorted((row for row in rows if row[:2] in troubled), key=attrgetter("standing", "at", "run_id"))
    best = {row[:2]: row for row in ranked}
    return [row for row in rows if row.status == _OK or row is best[row[:2]]]


def find_rows(
    connection: sa.Connection, selection: Selection, limit: int | None = None, cursor: str | None = None
) -> tuple[Sequence[ResultRow], str | None]:
    """By case, device and conditions, with the cursor of the next page."""
    after = read_cursor(cursor, 3) if cursor else (0, 0, 0)
    devices = selection.find_devices(connection)
    run_ids = _chosen_runs(connection, selection)
    query = _rows_query(run_ids is not None, bool(selection.devices))
    waiting = [case_id for case_id in selection.find_case_ids(connection) if case_id >= after[0]]
    # As many as fill the page if every device has every case.
    at_once = max((limit or len(waiting)) // max(len(devices), 1) + 2, FEWEST_CASES)
    rows: list[ResultRow] = []
    for case_ids in in_lists(waiting, min(at_once, MOST_CASES)):
        found = connection.execute(
            query, {"runs": run_ids, "cases": case_ids, "devices": list(devices)}
        ).all()
        current = _current(sorted(map(ResultRow._make, found)))
        rows += [row for row in current if row[:3] > after] if cursor else current
        if limit and len(rows) > limit:
            break
    return cut(rows, limit or len(rows), lambda row: row[:3])


def run_rows(
    connection: sa.Connection, run_id: int, *where: sa.ColumnElement[bool], limit: int | None = None
) -> Sequence[ResultRow]:
    """One run's results in its own order. `where` may ask about `results` and `cases`."""
    series = (results.c.case_id, run_devices.c.device_id, results.c.conditions_id)
    rank = (sa.literal(PREFERRED), ZERO, results.c.run_id, results.c.position)
    query = (
        sa.select(*series, *rank, *_OF_RESULT)
        .join_from(results, run_devices, run_devices.c.id == results.c.run_device_id)
        .join(cases, cases.c.id == results.c.case_id)
        .where(results.c.run_id == run_id, *where)
    )
    return list(map(ResultRow._make, connection.execute(query.order_by(results.c.position).limit(limit))))


def read_origins(connection: sa.Connection, rows: Sequence[ResultRow]) -> dict[int, dict[str, Any]]:
    """The machine and the run, by entry id."""
    found = connection.execute(_ORIGINS, {"entries": list({row.entry_id for row in rows})})
    return {
        entry_id: {"machine": machine, "run_id": run_id, "at": clock.to_iso(at)}
        | {"commit": commit, "branch": branch, "provisional": provisional}
        for entry_id, machine, run_id, at, commit, branch, provisional in found
    }


def read_each(
    connection: sa.Connection,
    rows: Sequence[ResultRow],
    make: Callable[[ResultRow, blocks.ResultData], _Made],
) -> list[_Made]:
    """What `make` makes of each row and its stored result. Only one block is held at a time."""
    by_place = {(row.run_id, row.position): row for row in rows}
    made = {place: make(by_place[place], result) for place, result in blocks.each_place(connection, by_place)}
    return [made[place] for place in by_place]


def read_results(connection: sa.Connection, rows: Sequence[ResultRow]) -> list[dict[str, Any]]:
    """In document form without samples, plus the device, the run, the time's quartiles and the rates."""
    origins, devices = read_origins(connection, rows), Selection().find_devices(connection)

    def described(row: ResultRow, result: blocks.ResultData) -> dict[str, Any]:
        device = devices[row.device_id]
        return {
            **result,
            "device": device["label"],
            "device_id": device["id"],
            "device_kind": device["kind"],
            "example": device["example"],
            **origins[row.entry_id],
            "position": row.position,
            "stand_in": row.stand_in,
            "sample_count": row.sample_count,
            "time": row.time,
            "time_low": row.time_low,
            "time_high": row.time_high,
            "rates": rates(result),
        }

    return read_each(connection, rows, described)


def find_results(connection: sa.Connection, selection: Selection) -> list[dict[str, Any]]:
    return read_results(connection, find_rows(connection, selection)[0])
