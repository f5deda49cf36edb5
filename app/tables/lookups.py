"""What is written with a run so that pages need not read every run."""

import sqlalchemy as sa

from . import metadata

# See store/stamps.py.
suite_stamps = sa.Table(
    "suite_stamps",
    metadata,
    sa.Column("suite", sa.Text, primary_key=True),
    sa.Column("stamp", sa.BigInteger, nullable=False),
)

# What a search reads of a run's document, in lower case: see store/words.py.
run_words = sa.Table(
    "run_words",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("ids", sa.Text, nullable=False),
    sa.Column("names", sa.Text, nullable=False),
    sa.Column("phrases", sa.Text, nullable=False),
)
