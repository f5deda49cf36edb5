"""What there is to choose from: benchmarks, branches and recent runs."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from warpboard.limits import MAX_RESULTS

from .. import clock
from ..tables.runs import STATUSES, cases, devices, latest, results, run_devices, runs
from . import blocks
from .branches import default_branches
from .selection import Selection

RUNS_SEARCHED, RUNS_OFFERED = 200, 30


def fingerprint(connection: sa.Connection) -> object:
    """Changes with the default branch, and when a run comes, goes or gets another device."""
    entry = sa.cast(run_devices.c.run_id, sa.BigInteger)
    sums = (
        sa.func.count(),
        sa.func.max(entry),
        sa.func.sum(entry),
        sa.func.sum(run_devices.c.id * sa.cast(run_devices.c.device_id, sa.BigInteger)),
    )
    return tuple(connection.execute(sa.select(*sums)).one()), default_branches(connection)


def list_benchmarks(connection: sa.Connection) -> list[dict[str, Any]]:
    """Every benchmark that has a result. `at` is its newest, and `example` says that it has no other kind."""
    names = (cases.c.suite, cases.c.benchmark)
    query = (
        sa.select(
            *names,
            sa.func.count(cases.c.id.distinct()),
            sa.func.count(cases.c.variant.distinct()),
            sa.func.max(latest.c.at),
            sa.func.min(sa.cast(devices.c.example, sa.Integer)),
        )
        .join_from(cases, latest, latest.c.case_id == cases.c.id)
        .join(devices, devices.c.id == latest.c.device_id)
    )
    return [
        {"suite": suite, "benchmark": name, "cases": count, "variants": variants}
        | {"at": clock.to_iso(at), "example": bool(example)}
        for suite, name, count, variants, at, example in sorted(connection.execute(query.group_by(*names)))
    ]


def sample_results(connection: sa.Connection) -> list[blocks.ResultData]:
    """One good result of each benchmark, variant and device: enough to tell which views suit it."""
    place = sa.cast(latest.c.run_id, sa.BigInteger) * MAX_RESULTS + latest.c.position
    query = (
        sa.select(sa.func.max(place))
        .join_from(latest, cases, latest.c.case_id == cases.c.id)
        .join(results, (results.c.run_id == latest.c.run_id) & (results.c.position == latest.c.position))
        .where(results.c.status == STATUSES.index("ok"))
        .group_by(cases.c.suite, cases.c.benchmark, cases.c.variant, latest.c.device_id)
    )
    places = [divmod(number, MAX_RESULTS) for number in connection.scalars(query)]
    return list(blocks.read_places(connection, places).values())


def count_by_device(connection: sa.Connection) -> dict[int, tuple[int, str]]:
    """Each device's number of latest results, and the newest one's moment."""
    query = sa.select(latest.c.device_id, sa.func.count(), sa.func.max(latest.c.at)).group_by(
        latest.c.device_id
    )
    return {device_id: (count, clock.to_iso(at)) for device_id, count, at in connection.execute(query)}


def benchmarks_in(connection: sa.Connection, run_ids: Sequence[int]) -> list[tuple[str, str]]:
    """The runs' suites and benchmarks, in their own order."""
    names = (cases.c.suite, cases.c.benchmark)
    query = sa.select(*names).join_from(results, cases, cases.c.id == results.c.case_id)
    query = query.where(results.c.run_id.in_(run_ids)).group_by(*names)
    return list(connection.execute(query.order_by(sa.func.min(results.c.position))).tuples())


def chosen_runs(connection: sa.Connection, selection: Selection) -> Sequence[int]:
    """The row ids of the selection's runs, or the newest of its branch. Empty for the default branch."""
    if not selection.runs and selection.branch in (None, *default_branches(connection)):
        return []
    chosen = runs.c.public_id.in_(selection.runs) if selection.runs else runs.c.branch == selection.branch
    query = sa.select(runs.c.id).where(chosen).order_by(runs.c.at.desc())
    return connection.scalars(query.limit(RUNS_SEARCHED)).all()


def other_branches(connection: sa.Connection) -> list[str]:
    """The most recently measured first."""
    query = sa.select(runs.c.branch).where(runs.c.branch.not_in(default_branches(connection)))
    return list(connection.scalars(query.group_by(runs.c.branch).order_by(sa.func.max(runs.c.at).desc())))


def recent_runs(connection: sa.Connection, suites: Sequence[str], also: Sequence[str]) -> dict[str, str]:
    """A label by id for the newest runs of the suites, and for those in `also`."""
    query = sa.select(*runs.c["public_id", "at", "branch", "commit", "host", "summary"])
    newest = connection.execute(query.order_by(runs.c.at.desc(), runs.c.id.desc()).limit(RUNS_SEARCHED))
    rows = [row for row in newest if not suites or set(suites) & set(row.summary["suites"])][:RUNS_OFFERED]
    if also:
        rows += connection.execute(query.where(runs.c.public_id.in_(also)))
    return {row.public_id: _run_label(row) for row in rows}


def _run_label(row: sa.Row[Any]) -> str:
    source = f"{row.branch or ''} {(row.commit or '')[:8]}".strip()
    when = clock.to_iso(row.at)[:16].replace("T", " ")
    return f"{when} {source or row.host or row.public_id[:16]}"
