"""What there is to choose from: benchmarks, branches and recent runs."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from .. import clock
from ..tables.history import vectors
from ..tables.runs import cases, devices, latest, results, run_devices, runs
from .branches import default_branches
from .selection import Selection
from .statements import among

RUNS_SEARCHED, RUNS_OFFERED = 200, 30
_NAMES = (cases.c.suite, cases.c.benchmark)
_CASES_STAMP = sa.select(
    sa.select(sa.func.count()).select_from(cases).scalar_subquery(),
    sa.select(cases.c.hash).order_by(cases.c.id.desc()).limit(1).scalar_subquery(),
)


def cases_stamp(connection: sa.Connection) -> object:
    """Changes when a case is added."""
    return tuple(connection.execute(_CASES_STAMP).one())


def latest_of_suites(*columns: Any) -> sa.Select[Any]:
    """For `ask_of_suites`. It may name `cases` and `latest`."""
    joined = latest.join(cases, cases.c.id == latest.c.case_id)
    return sa.select(*columns).select_from(joined).where(among(latest.c.case_id, "cases"))


def ask_of_suites(connection: sa.Connection, query: sa.Executable, suites: Sequence[str]) -> Sequence[Any]:
    # Given only the suites' names, PostgreSQL would read all of `latest`.
    return connection.execute(query, {"cases": Selection(suites).find_case_ids(connection)}).all()


_BENCHMARKS = (
    latest_of_suites(
        *_NAMES,
        sa.func.count(cases.c.id.distinct()),
        sa.func.count(cases.c.variant.distinct()),
        sa.func.count(),
        sa.func.max(latest.c.at),
        sa.func.min(sa.cast(devices.c.example, sa.Integer)),
    )
    .join(devices, devices.c.id == latest.c.device_id)
    .group_by(*_NAMES)
)
_BY_DEVICE = latest_of_suites(
    cases.c.suite, latest.c.device_id, sa.func.count().label("results"), sa.func.max(latest.c.at).label("at")
).group_by(cases.c.suite, latest.c.device_id)


def list_benchmarks(connection: sa.Connection, suites: Sequence[str]) -> list[dict[str, Any]]:
    """Each benchmark that has a result. `at` is its newest, and `example` says that it has no other kind."""
    rows = sorted(ask_of_suites(connection, _BENCHMARKS, suites))
    return [
        {"suite": suite, "benchmark": name, "cases": count, "variants": variants, "results": shown}
        | {"at": clock.to_iso(at), "example": bool(example)}
        for suite, name, count, variants, shown, at, example in rows
    ]


def count_by_device(connection: sa.Connection, suites: Sequence[str]) -> list[dict[str, Any]]:
    """For each suite and device, the number of latest results and the newest one's moment."""
    return [row._asdict() for row in ask_of_suites(connection, _BY_DEVICE, suites)]


def benchmarks_in(connection: sa.Connection, run_ids: Sequence[int]) -> list[tuple[str, str]]:
    """The runs' suites and benchmarks, in their own order."""
    # One entry of each layout has all the cases that the others have.
    entries = sa.select(sa.func.min(run_devices.c.run_id)).join_from(run_devices, vectors)
    entries = entries.where(run_devices.c.run_id.in_(run_ids)).group_by(vectors.c.layout_id)
    query = sa.select(*_NAMES).join_from(results, cases, cases.c.id == results.c.case_id)
    query = query.where(results.c.run_id.in_(connection.scalars(entries).all())).group_by(*_NAMES)
    return list(connection.execute(query.order_by(sa.func.min(results.c.position))))


def chosen_runs(connection: sa.Connection, selection: Selection) -> Sequence[int]:
    """The row ids of the selection's runs, or the newest of its branch. Empty for the default branch."""
    if not selection.runs and selection.branch in (None, *default_branches(connection)):
        return []
    chosen = runs.c.public_id.in_(selection.runs) if selection.runs else runs.c.branch == selection.branch
    query = sa.select(runs.c.id).where(chosen).order_by(runs.c.at.desc())
    return connection.scalars(query.limit(RUNS_SEARCHED)).all()


def runs_on(connection: sa.Connection, public_ids: Sequence[str], device_ids: Sequence[int]) -> set[str]:
    """Those of the runs that used one of the devices."""
    # The sum keeps the planner from starting at a device, which has far more entries.
    used = (run_devices.c.device_id + 0).in_(device_ids)
    query = sa.select(runs.c.public_id).join(run_devices).where(runs.c.public_id.in_(public_ids), used)
    return set(connection.scalars(query))


def _branches_query() -> sa.Select[Any]:
    """Steps through the index from one name to the next, where grouping would read every run."""
    least = sa.select(sa.func.min(runs.c.branch).label("name"))
    names = least.cte("names", recursive=True)
    following = least.where(runs.c.branch > names.c.name).scalar_subquery()
    names = names.union_all(sa.select(following).where(names.c.name.is_not(None)))
    newest = sa.select(sa.func.max(runs.c.at)).where(runs.c.branch == names.c.name).scalar_subquery()
    return sa.select(names.c.name).where(names.c.name.is_not(None)).order_by(newest.desc())


_BRANCHES = _branches_query()


def other_branches(connection: sa.Connection) -> list[str]:
    """The most recently measured first."""
    defaults = default_branches(connection)
    return [name for name in connection.scalars(_BRANCHES) if name not in defaults]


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
