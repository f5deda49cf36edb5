"""Finds runs by the words in them."""

from typing import Any

import sqlalchemy as sa

from warpboard.errors import InputError

from ..tables.annotations import run_notes, run_tags
from ..tables.runs import STATUSES, cases, devices, results, run_devices, runs

MOST_WORDS = 20


def _as_assignments(facts: sa.ColumnElement[Any]) -> sa.ColumnElement[str]:
    """Stored JSON is compact, so `{"a":"b"}` becomes `{a=b}`."""
    return sa.func.replace(sa.func.replace(facts.as_string(), '":', "="), '"', "", type_=sa.Text)


def _has(word: str) -> sa.ColumnElement[bool]:
    def within(*texts: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
        return sa.or_(*(text.icontains(word, autoescape=True) for text in texts))

    stored = (runs.c.summary["suites"], *(runs.c.header[name] for name in ("tags", "environment", "origin")))
    named_devices = (
        sa.select(run_devices.c.run_id).join(devices).where(within(devices.c.name, run_devices.c.machine))
    )
    named_cases = sa.select(cases.c.id).where(sa.or_(cases.c.benchmark == word, cases.c.variant == word))
    return sa.or_(
        runs.c.public_id.istartswith(word, autoescape=True),
        runs.c.commit.istartswith(word, autoescape=True),
        within(runs.c.host, runs.c.branch, *map(_as_assignments, stored)),
        runs.c.summary[("counts", word)].as_string().is_not(None) if word in STATUSES else sa.false(),
        runs.c.id.in_(named_devices),
        runs.c.id.in_(sa.select(run_notes.c.run_id).where(within(run_notes.c.note))),
        runs.c.id.in_(sa.select(run_tags.c.run_id).where(within(run_tags.c.name + "=" + run_tags.c.value))),
        runs.c.id.in_(sa.select(results.c.run_id).where(results.c.case_id.in_(named_cases))),
    )


def matching(text: str) -> list[sa.ColumnElement[bool]]:
    """Conditions on `runs`: every word must occur."""
    words = text.replace('"', " ").split()
    if len(words) > MOST_WORDS:
        raise InputError(f"a search may have at most {MOST_WORDS} words")
    return list(map(_has, words))
