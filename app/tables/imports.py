"""Imported files, and the names that users give to devices."""

import sqlalchemy as sa

from . import metadata

# Deflated. One file may hold many runs.
originals = sa.Table(
    "originals",
    metadata,
    sa.Column("hash", sa.LargeBinary, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

run_originals = sa.Table(
    "run_originals",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("hash", sa.ForeignKey("originals.hash"), nullable=False, index=True),
    sa.Column("name", sa.Text, nullable=False),
)

# A name that lies over the one in a run's document.
given_names = sa.Table(
    "given_names",
    metadata,
    sa.Column("entry_id", sa.ForeignKey("run_devices.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
)

# `name` is never itself an alias.
device_aliases = sa.Table(
    "device_aliases",
    metadata,
    sa.Column("normal_alias", sa.Text, primary_key=True),
    sa.Column("alias", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
)
