"""Imported files, and the names that users give to devices."""

import sqlalchemy as sa
from alembic import op

revision = "imports"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "originals",
        sa.Column("hash", sa.LargeBinary, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "run_originals",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("hash", sa.LargeBinary, sa.ForeignKey("originals.hash"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_index("ix_run_originals_hash", "run_originals", ["hash"])
    op.create_table(
        "given_names",
        sa.Column(
            "entry_id", sa.Integer, sa.ForeignKey("run_devices.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "device_aliases",
        sa.Column("normal_alias", sa.Text, primary_key=True),
        sa.Column("alias", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
    )
