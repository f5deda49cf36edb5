"""The latest result of each selected case, with everything that a chart needs to know of it.

A point is a result in document form, without samples, plus its device, its run, its time's quartiles and its
rates. Points share their equal parts and are kept between requests, so nothing may change one.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from warpboard.params import Value, params_key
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
from .statements import among

Point = dict[str, Any]
Devices = Mapping[int, Mapping[str, Any]]
#: How many cases one statement asks about.
FEWEST_CASES, MOST_CASES = 50, 1000
_OF_RESULT = tuple(results.c["run_device_id", "sample_count", "time", "time_low", "time_high", "status"])
#: The other parts of a result are as a rule the same on every device, and are then held once.
_SELDOM_EQUAL = ("device", "metrics", "check", "protocol", "telemetry", "info")
_OK = STATUSES.index("ok")
_ON_BRANCH = sa.select(runs.c.id, runs.c.summary).where(runs.c.branch == sa.bindparam("branch"))
_ORIGINS = (
    sa.select(*run_devices.c["id", "device_id", "machine"])
    .add_columns(*runs.c["public_id", "at", "commit", "branch", "provisional"])
    .join_from(run_devices, runs)
    .where(among(run_devices.c.id, "entries"))
)


class _Row(NamedTuple):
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


class CaseParams(dict[str, Value]):
    """Params that many points share, so that what views ask of them is worked out once."""

    def __init__(self, params: Mapping[str, Value]) -> None:
        super().__init__(params)
        self._parts: dict[frozenset[str], CaseParams] = {}

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """To sort and group by."""
        return params_key(self)

    def without(self, names: frozenset[str]) -> "CaseParams":
        if names.isdisjoint(self):
            return self
        if names not in self._parts:
            self._parts[names] = CaseParams({name: self[name] for name in self if name not in names})
        return self._parts[names]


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


def count_points(connection: sa.Connection, selection: Selection) -> dict[int, int]:
    """By device id, of every device."""
    run_ids = _chosen_runs(connection, selection)
    values = {"runs": run_ids, "cases": selection.find_case_ids(connection)}
    return dict(connection.execute(_counts_query(run_ids is not None), values).all())


def _current(rows: list[_Row]) -> list[_Row]:
    """A skip or a failure gives way to a result under other conditions that outranks it."""
    if not (troubled := {row[:2] for row in rows if row.status != _OK}):
        return rows
    ranked = sorted((row for row in rows if row[:2] in troubled), key=attrgetter("standing", "at", "run_id"))
    best = {row[:2]: row for row in ranked}
    return [row for row in rows if row.status == _OK or row is best[row[:2]]]


def find_points(
    connection: sa.Connection,
    selection: Selection,
    limit: int | None = None,
    cursor: str | None = None,
    telemetry: bool = False,
) -> tuple[list[Point], str | None]:
    """Points by case, device and conditions, and the cursor of the next page."""
    after = read_cursor(cursor, 3) if cursor else (0, 0, 0)
    devices = selection.find_devices(connection)
    run_ids = _chosen_runs(connection, selection)
    query = _rows_query(run_ids is not None, bool(selection.devices))
    waiting = [case_id for case_id in selection.find_case_ids(connection) if case_id >= after[0]]
    # As many as fill the page if every device has every case.
    at_once = max((limit or len(waiting)) // max(len(devices), 1) + 2, FEWEST_CASES)
    rows: list[_Row] = []
    for case_ids in in_lists(waiting, min(at_once, MOST_CASES)):
        found = connection.execute(
            query, {"runs": run_ids, "cases": case_ids, "devices": list(devices)}
        ).all()
        current = _current(sorted(map(_Row._make, found)))
        rows += [row for row in current if row[:3] > after] if cursor else current
        if limit and len(rows) > limit:
            break
    page, following = cut(rows, limit or len(rows), lambda row: row[:3])
    return _points(connection, page, devices, telemetry), following


def _origins(
    connection: sa.Connection, rows: Sequence[_Row], devices: Devices
) -> Iterator[tuple[int, Point]]:
    """What the points of each entry have in common."""
    for entry in connection.execute(_ORIGINS, {"entries": list({row.entry_id for row in rows})}):
        device = devices[entry.device_id]
        yield (
            entry.id,
            {
                "device": device["label"],
                "device_id": device["id"],
                "device_kind": device["kind"],
                "example": device["example"],
                "machine": entry.machine,
                "run_id": entry.public_id,
                "at": clock.to_iso(entry.at),
                "commit": entry.commit,
                "branch": entry.branch,
                "provisional": entry.provisional,
            },
        )


def _points(
    connection: sa.Connection, rows: Sequence[_Row], devices: Devices, telemetry: bool
) -> list[Point]:
    origins = dict(_origins(connection, rows, devices))
    by_place = {(row.run_id, row.position): row for row in rows}
    points: dict[blocks.Place, Point] = {}
    shared_params: dict[bytes, CaseParams] = {}
    of_case: dict[int, Point] = {}
    for place, result in blocks.each_place(connection, by_place):
        case_id, _, _, standing, _, _, position, entry_id, count, time, low, high, _ = by_place[place]
        found = rates(result)
        if not telemetry:
            result.pop("telemetry", None)
        own = {name: result.pop(name) for name in _SELDOM_EQUAL if name in result}
        if result != of_case.get(case_id):
            if (spelt := orjson.dumps(result["params"])) not in shared_params:
                shared_params[spelt] = CaseParams(result["params"])
            of_case[case_id] = result | {"params": shared_params[spelt]}
        points[place] = {
            **of_case[case_id],
            **own,
            **origins[entry_id],
            "position": position,
            # Shown only because the branch has no clean result for the case.
            "stand_in": not standing & PREFERRED,
            "sample_count": count,
            "time": time,
            "time_low": low,
            "time_high": high,
            "rates": found,
        }
    return [points[place] for place in by_place]


def run_points(
    connection: sa.Connection,
    run: sa.Row[Any],
    *where: sa.ColumnElement[bool],
    limit: int | None = None,
    telemetry: bool = False,
) -> list[Point]:
    """One run's results in its own order. `where` may ask about `results` and `cases`."""
    series = (results.c.case_id, run_devices.c.device_id, results.c.conditions_id)
    rank = (sa.literal(PREFERRED), sa.literal(run.at), results.c.run_id, results.c.position)
    query = (
        sa.select(*series, *rank, *_OF_RESULT)
        .join_from(results, run_devices, run_devices.c.id == results.c.run_device_id)
        .join(cases, cases.c.id == results.c.case_id)
        .where(results.c.run_id == run.id, *where)
    )
    rows = connection.execute(query.order_by(results.c.position).limit(limit)).all()
    return _points(connection, list(map(_Row._make, rows)), Selection().find_devices(connection), telemetry)
