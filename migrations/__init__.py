"""Alembic revisions, the only way a schema is made or changed."""
