from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from warpboard.app.schema import all_tables
from warpboard.app.tables import metadata


def test_the_migrations_build_the_declared_tables(database):
    assert all_tables()
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
