"""Suites' stamps, and the words that searches read."""

import sqlalchemy as sa
from alembic import op

revision = "lookups"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "suite_stamps",
        sa.Column("suite", sa.Text(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("suite", name=op.f("pk_suite_stamps")),
    )
    op.create_table(
        "run_words",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("ids", sa.Text(), nullable=False),
        sa.Column("names", sa.Text(), nullable=False),
        sa.Column("phrases", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_run_words_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_run_words")),
    )
