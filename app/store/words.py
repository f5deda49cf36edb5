"""The words by which a search finds a run's document."""

from collections.abc import Iterable

import sqlalchemy as sa

from warpboard.document import Origin, Run, Source
from warpboard.params import format_value

from ..tables.lookups import run_words


def _spaced(words: Iterable[str | None]) -> str:
    return f" {' '.join(filter(None, dict.fromkeys(words)))} ".lower()


def words_of(run: Run) -> dict[str, str]:
    """A row of `run_words`, without the run's id."""
    source, origin = run.source or Source(), run.origin or Origin()
    facts = [
        f"{name}={'null' if value is None else format_value(value)}"
        for stated in (run.tags, run.environment, origin.model_dump(exclude_none=True))
        for name, value in (stated or {}).items()
    ]
    machines = (device.machine for device in run.devices.values())
    return {
        "ids": _spaced((run.id, source.commit)),
        "names": _spaced(
            name for each in run.results for name in (each.benchmark, each.variant, each.status)
        ),
        "phrases": _spaced(
            (run.host, source.branch, *machines, *(each.suite for each in run.results), *facts)
        ),
    }


def document_has(connection: sa.Connection, word: str) -> sa.ColumnElement[bool]:
    """A condition on `run_words`: the word starts an id, is a name, or is part of a phrase."""
    find, word = sa.func.instr if connection.dialect.name == "sqlite" else sa.func.strpos, word.lower()
    return sa.or_(
        find(run_words.c.ids, f" {word}") > 0,
        find(run_words.c.names, f" {word} ") > 0,
        find(run_words.c.phrases, word) > 0,
    )
