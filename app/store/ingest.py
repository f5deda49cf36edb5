"""Stores a run, whole or not at all."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson
import sqlalchemy as sa

from warpboard.document import Result, Run, Source
from warpboard.summary import summarise

from .. import clock
from ..database import Database, in_lists, upsert
from ..errors import Conflict, Gone
from ..tables.runs import STATUSES, cases, conditions, deleted_runs, result_blocks, results, run_devices, runs
from . import blocks, latest, vectors
from .devices import intern_device

_CASE_FIELDS = ("suite", "benchmark", "variant", "params")
_NO_CONDITIONS = {"timer": None, "cache": None, "clocks": None}


def content_hash(data: object) -> bytes:
    return hashlib.sha256(orjson.dumps(data, option=orjson.OPT_SORT_KEYS)).digest()[:16]


def _intern(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> list[int]:
    """The id of each row, inserting those that are new."""
    hashes = [content_hash(row) for row in rows]
    by_hash = dict(zip(hashes, rows, strict=True))
    ids: dict[bytes, int] = {}

    def look_up(wanted: Sequence[bytes]) -> None:
        query = sa.select(table.c.hash, table.c.id).where(table.c.hash.in_(sa.bindparam("some")))
        for some in in_lists(wanted):
            ids.update((digest, row_id) for digest, row_id in connection.execute(query, {"some": some}))

    look_up(list(by_hash))
    # Sorted, so that concurrent writers cannot deadlock.
    if missing := sorted(by_hash.keys() - ids.keys()):
        new_rows = [by_hash[digest] | {"hash": digest} for digest in missing]
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), new_rows)
        look_up(missing)
    return [ids[digest] for digest in hashes]


def _summary_row(result: Result) -> dict[str, Any]:
    metric = result.metrics.get("time") if result.status == "ok" else None
    samples = metric.samples if metric else None
    value = metric.value if metric else None
    time, low, high, trimmed = summarise(samples) if samples else (value, None, None, value)
    return {
        "status": STATUSES.index(result.status),
        "sample_count": len(samples or ()),
        "time": time,
        "time_low": low,
        "time_high": high,
        "time_trimmed": trimmed,
    }


class Submission:
    """A run made ready for storing, so that the transaction does nothing but write."""

    def __init__(self, run: Run, example: bool = False) -> None:
        self._run, self._example = run, example
        header = run.model_dump(mode="json", exclude_none=True, exclude={"results"})
        self._results = run.model_dump(exclude_none=True, include={"results"})["results"]
        # A renamed copy of an imported file is the same run.
        content = header | {"origin": {**header.get("origin", {}), "file": None}}
        source, received_at = run.source or Source(), clock.now()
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
                "suites": list(dict.fromkeys(result.suite for result in run.results)),
                "counts": Counter(result.status for result in run.results),
            },
            "header": header,
        }
        self._summaries = [_summary_row(result) for result in run.results]
        self._blocks = list(blocks.pack(self._results))

    def store(self, connection: sa.Connection) -> bool:
        """True if the run is new, False if it was there already."""
        public_id = self._run.id
        insert = upsert(connection, runs).on_conflict_do_nothing().returning(runs.c.id)
        run_id = connection.scalar(insert, self._row)
        # Asked after the insert, which waits for a deletion in progress.
        if connection.scalar(sa.select(deleted_runs).where(deleted_runs.c.public_id == public_id)):
            raise Gone(f"run {public_id} was deleted")
        if run_id is None:
            stored = connection.scalar(sa.select(runs.c.content_hash).where(runs.c.public_id == public_id))
            if stored != self._row["content_hash"]:
                raise Conflict(f"run {public_id} exists with other content; give this one a new id")
            return False
        entries = {label: self._store_device(connection, run_id, label) for label in self._run.devices}
        if self._results:
            self._store_results(connection, run_id, entries)
        return True

    def _store_device(self, connection: sa.Connection, run_id: int, label: str) -> int:
        device = self._run.devices[label]
        row = {
            "run_id": run_id,
            "label": label,
            "device_id": intern_device(connection, device, self._example),
            "machine": device.machine or self._run.host,
        }
        return int(connection.execute(run_devices.insert().returning(run_devices.c.id), row).scalar_one())

    def _store_results(self, connection: sa.Connection, run_id: int, entries: dict[str, int]) -> None:
        data = self._results
        case_ids = _intern(
            connection, cases, [{name: result[name] for name in _CASE_FIELDS} for result in data]
        )
        stated = [tuple(item.get("conditions", {}).items()) for item in data]
        distinct = list(dict.fromkeys(stated))
        rows = [_NO_CONDITIONS | dict(pairs) for pairs in distinct]
        conditions_ids = dict(zip(distinct, _intern(connection, conditions, rows), strict=True))
        for position, row in enumerate(self._summaries):
            row.update(
                run_id=run_id,
                position=position,
                case_id=case_ids[position],
                conditions_id=conditions_ids[stated[position]],
                run_device_id=entries[data[position]["device"]],
            )
        connection.execute(results.insert(), self._summaries)
        connection.execute(result_blocks.insert(), [block | {"run_id": run_id} for block in self._blocks])
        latest.offer(connection, results.c.run_id == run_id)
        vectors.store(connection, self._summaries, data)


def store_run(database: Database, run: Run, example: bool = False) -> bool:
    submission = Submission(run, example)
    with database.write() as connection:
        return submission.store(connection)
