"""A number for each suite that rises whenever its results change, so that readers know what they may keep.

Writers raise stamps before they touch results. That makes a stamp its suite's lock too, and since stamps are
taken in order, writers cannot deadlock.
"""

from collections.abc import Iterable

import sqlalchemy as sa

from .. import clock
from ..tables.lookups import suite_stamps
from .statements import Upsert

_READ = sa.select(suite_stamps)
_RAISE = Upsert(
    suite_stamps,
    lambda insert: insert.on_conflict_do_update(
        index_elements=["suite"], set_={"stamp": suite_stamps.c.stamp + 1}
    ),
)


def read_stamps(connection: sa.Connection) -> dict[str, int]:
    return dict(connection.execute(_READ).all())


def raise_stamps(connection: sa.Connection, suites: Iterable[str]) -> None:
    # A new suite starts at the clock, clear of any namesake that a restore has removed.
    if rows := [{"suite": suite, "stamp": clock.now()} for suite in sorted(suites)]:
        connection.execute(_RAISE.on(connection), rows)


def raise_all_stamps(connection: sa.Connection) -> None:
    raise_stamps(connection, read_stamps(connection))
