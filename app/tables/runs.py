"""Runs and their results. Moments are microseconds since 1970, in UTC."""

import sqlalchemy as sa

from . import metadata

STATUSES = ("ok", "wrong", "failed", "skipped")

settings = sa.Table(
    "settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

devices = sa.Table(
    "devices",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text),
    sa.Column("normal_name", sa.Text, nullable=False, index=True),
    sa.Column("sm_count", sa.Text),
    sa.Column("mig", sa.Text),
    sa.Column("power_mode", sa.Text),
    sa.Column("example", sa.Boolean, nullable=False),
    sa.Column("properties", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

cases = sa.Table(
    "cases",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("hash", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("suite", sa.Text, nullable=False),
    sa.Column("benchmark", sa.Text, nullable=False, index=True),
    sa.Column("variant", sa.Text, nullable=False),
    sa.Column("params", sa.JSON, nullable=False),
)

conditions = sa.Table(
    "conditions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("hash", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("timer", sa.Text),
    sa.Column("cache", sa.Text),
    sa.Column("clocks", sa.Text),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("public_id", sa.Text, nullable=False, unique=True),
    sa.Column("content_hash", sa.LargeBinary, nullable=False),
    sa.Column("received_at", sa.BigInteger, nullable=False),
    # `started_at`, else `received_at`: what "latest" goes by.
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("host", sa.Text),
    sa.Column("commit", sa.Text),
    sa.Column("branch", sa.Text),
    sa.Column("committed_at", sa.BigInteger),
    sa.Column("provisional", sa.Boolean, nullable=False),
    sa.Column("example", sa.Boolean, nullable=False),
    # The suites, and the number of results by status.
    sa.Column("summary", sa.JSON, nullable=False),
    # The document without its results.
    sa.Column("header", sa.JSON, nullable=False),
    sa.Index(None, "at", "id"),
    sa.Index(None, "branch", "at"),
    sqlite_autoincrement=True,
)

deleted_runs = sa.Table("deleted_runs", metadata, sa.Column("public_id", sa.Text, primary_key=True))

# One entry of a run's `devices`. Naming or merging a device changes `device_id` here, and nothing else.
run_devices = sa.Table(
    "run_devices",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("device_id", sa.ForeignKey("devices.id"), nullable=False, index=True),
    sa.Column("machine", sa.Text),
)

# The results as submitted, compressed a block at a time: see store/blocks.py.
result_blocks = sa.Table(
    "result_blocks",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("results", sa.LargeBinary, nullable=False),
    sa.Column("samples", sa.LargeBinary, nullable=False),
)

# What histories and comparisons read. Times are null unless the result is `ok`. There are no foreign keys,
# because checking them would double the cost of storing a run.
results = sa.Table(
    "results",
    metadata,
    sa.Column("run_id", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("case_id", sa.Integer, nullable=False),
    sa.Column("run_device_id", sa.Integer, nullable=False),
    sa.Column("conditions_id", sa.Integer, nullable=False),
    sa.Column("sample_count", sa.Integer, nullable=False),
    sa.Column("time", sa.Double),
    sa.Column("time_low", sa.Double),
    sa.Column("time_high", sa.Double),
    sa.Column("time_trimmed", sa.Double),
    sa.Column("status", sa.SmallInteger, nullable=False),
    sa.Index(None, "case_id", "run_device_id"),
    sqlite_with_rowid=False,
)

# The result that charts show for each case, device and conditions: see store/latest.py.
latest = sa.Table(
    "latest",
    metadata,
    sa.Column("case_id", sa.Integer, primary_key=True),
    sa.Column("device_id", sa.Integer, primary_key=True),
    sa.Column("conditions_id", sa.Integer, primary_key=True),
    sa.Column("standing", sa.Integer, nullable=False),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("run_id", sa.Integer, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sqlite_with_rowid=False,
)
