import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from warpboard.app.tables import metadata
from warpboard.errors import InputError
from warpboard.parts import modules_in


def test_the_migrations_build_the_declared_tables(database):
    list(modules_in("app.tables"))
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(database):
    with database.write() as connection:
        connection.exec_driver_sql("INSERT INTO alembic_version VALUES ('9999')")
    with pytest.raises(InputError, match="newer Warpboard"):
        database.migrate()
