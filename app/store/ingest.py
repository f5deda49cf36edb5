"""Stores a run, whole or not at all."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson
import sqlalchemy as sa

from warpboard.document import Run, Source
from warpboard.summary import summarise

from .. import clock
from ..database import Database, upsert
from ..errors import Conflict, Gone
from ..tables.lookups import run_words
from ..tables.runs import STATUSES, cases, conditions, deleted_runs, result_blocks, results, run_devices, runs
from . import blocks, latest, vectors
from .devices import intern_device
from .stamps import raise_stamps
from .statements import Upsert, ids_by_hash, insert_rows
from .words import words_of

_NO_CONDITIONS = {"timer": None, "cache": None, "clocks": None}
_ADD_RUN = Upsert(runs, lambda insert: insert.on_conflict_do_nothing().returning(runs.c.id))
_ADD_ENTRY = run_devices.insert().returning(run_devices.c.id)
_ADD_WORDS = run_words.insert()
_DELETED = sa.select(deleted_runs).where(deleted_runs.c.public_id == sa.bindparam("id"))


def content_hash(data: object) -> bytes:
    return hashlib.sha256(orjson.dumps(data, option=orjson.OPT_SORT_KEYS)).digest()[:16]


def _intern(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> list[int]:
    """The id of each row, inserting those that are new."""
    hashes = [content_hash(row) for row in rows]
    by_hash = dict(zip(hashes, rows, strict=True))
    ids = ids_by_hash(connection, table, list(by_hash))
    # Sorted, so that concurrent writers cannot deadlock.
    if missing := sorted(by_hash.keys() - ids.keys()):
        new_rows = [by_hash[digest] | {"hash": digest} for digest in missing]
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), new_rows)
        ids |= ids_by_hash(connection, table, missing)
    return [ids[digest] for digest in hashes]


def _summary(result: blocks.ResultData) -> tuple[Any, ...]:
    """The columns of `results` from `sample_count` on."""
    metric = result["metrics"].get("time", {}) if result["status"] == "ok" else {}
    samples, value = metric.get("samples", ()), metric.get("value")
    times = summarise(samples) if samples else (value, None, None, value)
    return (len(samples), *times, STATUSES.index(result["status"]))


class Submission:
    """A run made ready for storing, so that the transaction does nothing but write."""

    def __init__(self, run: Run, example: bool = False) -> None:
        self._run, self._example = run, example
        header = run.model_dump(mode="json", exclude_none=True, exclude={"results"})
        self._results = run.model_dump(exclude_none=True)["results"]
        # A renamed copy of an imported file is the same run.
        content = header | {"origin": {**header.get("origin", {}), "file": None}}
        source, received_at = run.source or Source(), clock.now()
        self._suites = list(dict.fromkeys(result.suite for result in run.results))
        self._row = {
            "public_id": run.id,
            "content_hash": content_hash([content, self._results]),
            "received_at": received_at,
            "at": clock.to_micros(run.started_at) if run.started_at else received_at,
            "host": run.host,
            "commit": source.commit,
            "branch": source.branch,
            "committed_at": source.committed_at and clock.to_micros(source.committed_at),
            "provisional": source.provisional,
            "example": example,
            "summary": {
                "suites": self._suites,
                "counts": Counter(result.status for result in run.results),
            },
            "header": header,
        }
        self._summaries = list(map(_summary, self._results))
        self._words = words_of(run)
        self._blocks = list(blocks.pack(self._results))

    def store(self, connection: sa.Connection) -> bool:
        """True if the run is new, False if it was there already."""
        public_id = self._run.id
        run_id = connection.scalar(_ADD_RUN.on(connection), self._row)
        # Asked after the insert, which waits for a deletion in progress.
        if connection.scalar(_DELETED, {"id": public_id}):
            raise Gone(f"run {public_id} was deleted")
        if run_id is None:
            stored = connection.scalar(sa.select(runs.c.content_hash).where(runs.c.public_id == public_id))
            if stored != self._row["content_hash"]:
                raise Conflict(f"run {public_id} exists with other content; give this one a new id")
            return False
        connection.execute(_ADD_WORDS, self._words | {"run_id": run_id})
        device_ids = [
            intern_device(connection, device, self._example) for device in self._run.devices.values()
        ]
        entries = {
            label: self._add_entry(connection, run_id, label, device_id)
            for label, device_id in zip(self._run.devices, device_ids, strict=True)
        }
        if self._results:
            raise_stamps(connection, self._suites)
            self._add_results(connection, run_id, entries)
            latest.offer_run(connection, run_id, device_ids)
        return True

    def _add_entry(self, connection: sa.Connection, run_id: int, label: str, device_id: int) -> int:
        machine = self._run.devices[label].machine or self._run.host
        row = {"run_id": run_id, "label": label, "device_id": device_id, "machine": machine}
        return int(connection.execute(_ADD_ENTRY, row).scalar_one())

    def _add_results(self, connection: sa.Connection, run_id: int, entries: dict[str, int]) -> None:
        data = self._results
        named = [
            {
                "suite": each["suite"],
                "benchmark": each["benchmark"],
                "variant": each["variant"],
                "params": each["params"],
            }
            for each in data
        ]
        case_ids = _intern(connection, cases, named)
        stated = [tuple(each.get("conditions", {}).items()) for each in data]
        distinct = list(dict.fromkeys(stated))
        described = [_NO_CONDITIONS | dict(pairs) for pairs in distinct]
        conditions_ids = dict(zip(distinct, _intern(connection, conditions, described), strict=True))
        rows = [
            (run_id, position, case_id, entries[result["device"]], conditions_ids[pairs], *summary)
            for position, (result, case_id, pairs, summary) in enumerate(
                zip(data, case_ids, stated, self._summaries, strict=True)
            )
        ]
        insert_rows(connection, list(results.c), rows)
        insert_rows(connection, list(result_blocks.c), [(run_id, *block) for block in self._blocks])
        vectors.store(connection, rows, data)


def store_run(database: Database, run: Run, example: bool = False) -> bool:
    submission = Submission(run, example)
    with database.write(shared=True) as connection:
        return submission.store(connection)
