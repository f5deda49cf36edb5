"""Workers and their queue."""

import sqlalchemy as sa

from . import metadata

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("device", sa.Text, nullable=False),
    sa.Column("suites", sa.JSON, nullable=False),
    sa.Column("lease_length", sa.BigInteger, nullable=False),
    sa.Column("seen_at", sa.BigInteger, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("suite", sa.Text, nullable=False),
    sa.Column("task", sa.JSON, nullable=False),
    # A worker's name or its device; null for any.
    sa.Column("target", sa.Text),
    sa.Column("requested_by", sa.Text, nullable=False),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("worker_id", sa.ForeignKey("workers.id")),
    sa.Column("lease", sa.Text),
    sa.Column("lease_ends_at", sa.BigInteger),
    sa.Column("progress", sa.JSON),
    sa.Column("message", sa.Text),
    sa.Column("run_id", sa.Text),
    sqlite_autoincrement=True,
)
