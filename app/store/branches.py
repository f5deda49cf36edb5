"""The default branch, and which runs belong to a branch."""

import sqlalchemy as sa

from ..tables.runs import runs, settings

DEFAULT_BRANCH_SETTING = "default_branch"
FIRST_DEFAULTS = ("main", "master")


def default_branches(connection: sa.Connection) -> tuple[str, ...]:
    chosen = connection.scalar(sa.select(settings.c.value).where(settings.c.name == DEFAULT_BRANCH_SETTING))
    return (chosen,) if chosen else FIRST_DEFAULTS


def on_branch(connection: sa.Connection, branch: str | None = None) -> sa.ColumnElement[bool]:
    """A condition on `runs`; None means the default branch, which also has the runs without a source."""
    defaults = default_branches(connection)
    if branch is not None and branch not in defaults:
        return runs.c.branch == branch
    return sa.or_(runs.c.branch.in_(defaults), sa.and_(runs.c.branch.is_(None), runs.c.commit.is_(None)))
