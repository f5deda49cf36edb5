"""Keeps the result that charts show for each case, device and conditions.

A measurement outranks a skip. Then a clean run of the default branch outranks any other.
Then the newest wins.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from ..database import put
from ..tables.runs import STATUSES, latest, results, run_devices, runs, settings
from .branches import DEFAULT, DEFAULT_BRANCH_SETTING, default_branches
from .entries import entries_with
from .stamps import raise_all_stamps
from .statements import Insert, Upsert, among

MEASURED, PREFERRED = 2, 1
_SERIES = ("case_id", "device_id", "conditions_id")
_RANK = ("standing", "at", "run_id")


def _candidates(preferred: sa.ColumnElement[bool], *where: sa.ColumnElement[bool]) -> sa.Select[Any]:
    """A row like those of `latest` for each result that `where` admits."""
    standing = sa.case((results.c.status != STATUSES.index("skipped"), MEASURED), else_=0) + sa.case(
        (sa.and_(preferred, ~runs.c.provisional), PREFERRED), else_=0
    )
    series = (results.c.case_id, run_devices.c.device_id, results.c.conditions_id)
    return (
        sa.select(*series, standing.label("standing"), runs.c.at, results.c.run_id, results.c.position)
        .join_from(results, runs, runs.c.id == results.c.run_id)
        # Naming the run again lets PostgreSQL find one run's entries without reading them all.
        .join(
            run_devices, (run_devices.c.id == results.c.run_device_id) & (run_devices.c.run_id == runs.c.id)
        )
        .where(*where)
    )


def best_results(preferred: sa.ColumnElement[bool], *where: sa.ColumnElement[bool]) -> sa.Select[Any]:
    """Rows like those of `latest`, chosen among the results that `where` admits."""
    candidates = _candidates(preferred, *where)
    own = candidates.selected_columns
    place = sa.func.row_number().over(
        partition_by=[own[name] for name in _SERIES],
        order_by=[*(own[name].desc() for name in _RANK), own.position],
    )
    *ranked, rank = candidates.add_columns(place).subquery().c
    return sa.select(*ranked).where(rank == 1)


def _offering(candidates: sa.Select[Any]) -> Upsert:
    """There may be only one candidate for each series."""

    def finish(insert: Insert) -> Insert:
        insert = insert.from_select(latest.c.keys(), candidates)
        return insert.on_conflict_do_update(
            index_elements=_SERIES,
            set_={name: insert.excluded[name] for name in (*_RANK, "position")},
            where=sa.tuple_(*(insert.excluded[name] for name in _RANK))
            > sa.tuple_(*(latest.c[name] for name in _RANK)),
        )

    return Upsert(latest, finish)


_OFFER_RUN, _OFFER_BEST_OF_RUN = (
    _offering(choose(DEFAULT.condition(), results.c.run_id == sa.bindparam("run")))
    for choose in (_candidates, best_results)
)


def offer(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> None:
    """Let the results that `where` admits displace those that they outrank. Raise their stamps first."""
    connection.execute(_offering(best_results(DEFAULT.condition(), *where)).on(connection))


def offer_run(connection: sa.Connection, run_id: int, device_ids: Sequence[int]) -> None:
    """As `offer`. A run's own results are rivals only if two of its devices are of one model."""
    offering = _OFFER_RUN if len(set(device_ids)) == len(device_ids) else _OFFER_BEST_OF_RUN
    connection.execute(offering.on(connection), {"run": run_id})


@contextmanager
def withdrawing(connection: sa.Connection, *shown: sa.ColumnElement[bool]) -> Iterator[None]:
    """Around a block that deletes or moves results: the next best replace the rows that `shown` admits."""
    gaps = connection.execute(
        latest.delete().where(*shown).returning(latest.c.case_id, latest.c.device_id)
    ).all()
    yield
    case_ids, device_ids = {gap.case_id for gap in gaps}, {gap.device_id for gap in gaps}
    if gaps and (groups := entries_with(connection, case_ids, run_devices.c.device_id.in_(device_ids))):
        offer(
            connection,
            among(run_devices.c.id, [entry_id for _, entry_ids in groups for entry_id in entry_ids]),
        )


def set_default_branch(connection: sa.Connection, branch: str) -> None:
    if default_branches(connection) != (branch,):
        put(connection, settings, name=DEFAULT_BRANCH_SETTING, value=branch)
        raise_all_stamps(connection)
        connection.execute(latest.delete())
        offer(connection)
