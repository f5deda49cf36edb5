"""Stores the runs of an imported file, all or none."""

from collections.abc import Sequence

from warpboard.document import Run

from ..database import Database
from ..tables.runs import deleted_runs
from .ingest import Submission
from .originals import Original
from .runs import find_run


def store_import(database: Database, runs: Sequence[Run], original: Original) -> list[bool]:
    """Whether each run is new. Importing is deliberate, so unlike a retry it brings a deleted run back."""
    submissions, created = [Submission(run) for run in runs], []
    with database.write() as connection:
        for run, submission in zip(runs, submissions, strict=True):
            connection.execute(deleted_runs.delete().where(deleted_runs.c.public_id == run.id))
            created.append(submission.store(connection))
        original.keep(connection, [find_run(connection, run.id).id for run in runs])
    return created
