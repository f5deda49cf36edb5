"""Finds runs by the words in them."""

from typing import Any

import sqlalchemy as sa

from warpboard.errors import InputError

from ..tables.annotations import run_notes, run_tags
from ..tables.lookups import run_words
from ..tables.runs import devices, run_devices, runs
from .words import document_has

MOST_WORDS = 20


def _has(connection: sa.Connection, word: str) -> sa.ColumnElement[bool]:
    def within(text: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
        return text.icontains(word, autoescape=True)

    named_devices = sa.select(devices.c.id).where(within(devices.c.name))
    overlaid = sa.union_all(
        sa.select(run_devices.c.run_id).where(run_devices.c.device_id.in_(named_devices)),
        sa.select(run_notes.c.run_id).where(within(run_notes.c.note)),
        sa.select(run_tags.c.run_id).where(within(run_tags.c.name + "=" + run_tags.c.value)),
    )
    return document_has(connection, word) | run_words.c.run_id.in_(overlaid)


def matching_runs(connection: sa.Connection, text: str) -> sa.Select[Any]:
    """The ids of the runs in which every word occurs."""
    words, found = text.replace('"', " ").split(), sa.select(runs.c.id)
    if len(words) > MOST_WORDS:
        raise InputError(f"a search may have at most {MOST_WORDS} words")
    return found.join(run_words).where(*(_has(connection, word) for word in words)) if words else found
