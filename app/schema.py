"""The schema's revisions and tables."""

import sqlalchemy as sa
from alembic import command, config, migration, script

from warpboard.errors import InputError
from warpboard.parts import modules_in

from .tables import metadata


def _settings() -> config.Config:
    settings = config.Config()
    settings.set_main_option("script_location", "warpboard.migrations:.")
    return settings


def all_tables() -> list[sa.Table]:
    """Each after those that it refers to."""
    list(modules_in("app.tables"))
    return metadata.sorted_tables


def newest_revisions() -> list[str]:
    return sorted(script.ScriptDirectory.from_config(_settings()).get_heads())


def revisions_of(connection: sa.Connection) -> list[str]:
    """Empty for a database that has no schema yet."""
    return sorted(migration.MigrationContext.configure(connection).get_current_heads())


def refuse_newer(revisions: list[str], what: str) -> None:
    known = {item.revision for item in script.ScriptDirectory.from_config(_settings()).walk_revisions()}
    if unknown := set(revisions) - known:
        raise InputError(f"{what} is from a newer Warpboard (schema {min(unknown)}); nothing was changed")


def upgrade(connection: sa.Connection, revision: str = "heads") -> None:
    refuse_newer(revisions_of(connection), "this database")
    settings = _settings()
    settings.attributes["connection"] = connection
    command.upgrade(settings, revision)
