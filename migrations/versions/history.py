"""Vectors, change points, acknowledgements and thresholds."""

import sqlalchemy as sa
from alembic import op

revision = "history"
down_revision = "0001"


def _per_entry(table: str, *columns: sa.Column, key: tuple[str, ...] = ()) -> None:  # type: ignore[type-arg]
    op.create_table(
        table,
        sa.Column("entry_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["entry_id"], ["run_devices.id"], name=op.f(f"fk_{table}_entry_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("entry_id", *key, name=op.f(f"pk_{table}")),
    )


def upgrade() -> None:
    op.create_table(
        "layouts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("first_case", sa.Integer(), nullable=False),
        sa.Column("last_case", sa.Integer(), nullable=False),
        sa.Column("series", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_layouts")),
        sa.UniqueConstraint("hash", name=op.f("uq_layouts_hash")),
    )
    _per_entry(
        "vectors",
        sa.Column("layout_id", sa.Integer(), nullable=False),
        sa.Column("figures", sa.LargeBinary(), nullable=False),
    )
    op.create_index(op.f("ix_vectors_layout_id_entry_id"), "vectors", ["layout_id", "entry_id"])
    _per_entry("unanalysed")
    _per_entry(
        "changes",
        sa.Column("series", sa.BigInteger(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("previous_entry_id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("before", sa.Double(), nullable=False),
        sa.Column("after", sa.Double(), nullable=False),
        sa.Column("size", sa.Double(), nullable=False),
        sa.Column("directed", sa.Boolean(), nullable=False),
        key=("series",),
    )
    op.create_index(op.f("ix_changes_at_run_id"), "changes", ["at", "run_id"])
    _per_entry(
        "acknowledgements",
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        key=("case_id",),
    )
    op.create_index(op.f("ix_acknowledgements_case_id"), "acknowledgements", ["case_id"])
    op.create_table(
        "thresholds",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("percent", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_thresholds")),
    )
