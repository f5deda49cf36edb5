"""What verdicts and change points read and keep. An entry is a row of `run_devices`."""

import sqlalchemy as sa

from . import metadata


def _entry() -> sa.Column[int]:
    return sa.Column("entry_id", sa.ForeignKey("run_devices.id", ondelete="CASCADE"), primary_key=True)


# A sorted list of series, which all runs of the same cases share: see store/vectors.py.
layouts = sa.Table(
    "layouts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("hash", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("first_case", sa.Integer, nullable=False),
    sa.Column("last_case", sa.Integer, nullable=False),
    sa.Column("series", sa.LargeBinary, nullable=False),
)

vectors = sa.Table(
    "vectors",
    metadata,
    _entry(),
    sa.Column("layout_id", sa.Integer, nullable=False),
    sa.Column("figures", sa.LargeBinary, nullable=False),
    sa.Index(None, "layout_id", "entry_id"),
)

# Entries that `changes` does not reflect yet.
unanalysed = sa.Table("unanalysed", metadata, _entry())

# The change points of the default branch, each at the first entry of its new level.
changes = sa.Table(
    "changes",
    metadata,
    _entry(),
    sa.Column("series", sa.BigInteger, primary_key=True),
    sa.Column("case_id", sa.Integer, nullable=False),
    sa.Column("previous_entry_id", sa.Integer, nullable=False),
    sa.Column("run_id", sa.Integer, nullable=False),
    # The run's place in the history.
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("before", sa.Double, nullable=False),
    sa.Column("after", sa.Double, nullable=False),
    # The logarithm of the ratio; positive is slower, unless `directed` is false.
    sa.Column("size", sa.Double, nullable=False),
    sa.Column("directed", sa.Boolean, nullable=False),
    sa.Index(None, "at", "run_id"),
)

acknowledgements = sa.Table(
    "acknowledgements",
    metadata,
    _entry(),
    sa.Column("case_id", sa.Integer, primary_key=True),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("note", sa.Text),
    sa.Index(None, "case_id"),
)

thresholds = sa.Table(
    "thresholds",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("percent", sa.Double, nullable=False),
)
