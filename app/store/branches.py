"""The default branch, and which runs belong to a branch."""

from typing import NamedTuple

import sqlalchemy as sa

from ..tables.runs import runs, settings

DEFAULT_BRANCH_SETTING = "default_branch"
FIRST_DEFAULTS = ("main", "master")
#: A run's place in a history: by commit where that is known.
PLACE = sa.func.coalesce(runs.c.committed_at, runs.c.at)
_CHOSEN = sa.select(settings.c.value).where(settings.c.name == DEFAULT_BRANCH_SETTING)


class Branch(NamedTuple):
    names: tuple[str | sa.ColumnElement[str], ...]
    #: The default branch also has the runs without a source.
    default: bool

    def condition(self) -> sa.ColumnElement[bool]:
        named = [runs.c.branch == name for name in self.names]
        sourceless = [sa.and_(runs.c.branch.is_(None), runs.c.commit.is_(None))] if self.default else []
        return sa.or_(*named, *sourceless)


#: The default branch, for statements that cannot spare a round trip to learn its name.
DEFAULT = Branch(tuple(sa.func.coalesce(_CHOSEN.scalar_subquery(), name) for name in FIRST_DEFAULTS), True)


def default_branches(connection: sa.Connection) -> tuple[str, ...]:
    chosen = connection.scalar(_CHOSEN)
    return (chosen,) if chosen else FIRST_DEFAULTS


def find_branch(connection: sa.Connection, name: str | None = None) -> Branch:
    """None means the default branch."""
    defaults = default_branches(connection)
    return Branch(defaults, True) if name is None or name in defaults else Branch((name,), False)


def on_branch(connection: sa.Connection, branch: str | None = None) -> sa.ColumnElement[bool]:
    """A condition on `runs`."""
    return find_branch(connection, branch).condition()
