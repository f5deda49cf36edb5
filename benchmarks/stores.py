"""Fills a database with the lab's runs, far sooner than submitting them would.

A suite's first day, and the day of its step, are stored as the server stores them. A later run gets its own
header, and a copy of the results of such a run on an equally fast device. Blocks are compressed one by one
and indexes grow row by row, so a copy takes the room of its original.
"""

import itertools
import random
import sys
from typing import NamedTuple

import orjson
import sqlalchemy as sa

from benchmarks import lab
from warpboard.app import clock
from warpboard.app.database import Database
from warpboard.app.store import latest
from warpboard.app.store.analysis import Analyst
from warpboard.app.store.ingest import Submission, content_hash
from warpboard.app.store.words import words_of
from warpboard.app.tables.history import unanalysed, vectors
from warpboard.app.tables.lookups import run_words
from warpboard.app.tables.runs import result_blocks, results, run_devices, runs
from warpboard.document import parse_run


class Size(NamedTuple):
    days: int
    suites: int
    devices: int
    copying: bool


SIZES = {"small": Size(50, 1, 2, False), "large": Size(100, lab.SUITES, lab.DEVICES, True)}
#: Of the large store, for what takes too long on the whole.
TENTH = SIZES["large"]._replace(devices=lab.DEVICES // 10)
_COPIES = sa.Table(
    "copies",
    sa.MetaData(),
    *(sa.Column(name, sa.Integer) for name in ("run", "entry", "from_run", "from_entry")),
    prefixes=["TEMPORARY"],
)


def _store(connection, document):
    Submission(parse_run(orjson.dumps(document))).store(connection)


def _original(connection, day, suite, device):
    """The stored run's rows of `runs`, `run_devices` and `run_words`."""
    _store(connection, lab.run(day, suite, device))
    own = runs.c.public_id == lab.run_id(day, suite, device)
    sources = (runs, run_devices.join(runs), run_words.join(runs))
    return [
        connection.execute(sa.select(table).select_from(source).where(own)).one()._asdict()
        for table, source in zip((runs, run_devices, run_words), sources, strict=True)
    ]


def _insert(connection, table, rows):
    insert = table.insert().returning(table.c.id, sort_by_parameter_order=True)
    return connection.scalars(insert, [{k: v for k, v in row.items() if k != "id"} for row in rows]).all()


def _header_rows(day, suite, device, original):
    """What `runs` and `run_words` hold for the run, given the original on its own device."""
    run = parse_run(orjson.dumps(lab.header(day, suite, device) | {"results": []}))
    row, _, words = original
    own = words_of(run)
    phrases = f"{own['phrases']}{lab.suite_name(suite)} "
    return row | {
        "public_id": run.id,
        "content_hash": content_hash(run.id),
        "at": clock.to_micros(run.started_at),
        "commit": run.source.commit,
        "branch": run.source.branch,
        "committed_at": clock.to_micros(run.source.committed_at),
        "header": run.model_dump(mode="json", exclude_none=True, exclude={"results"}),
    }, words | {"ids": own["ids"], "phrases": phrases}


def _copy_rows(connection, table, same, **new):
    columns = [new.get(column.name, column) for column in table.c]
    connection.execute(
        table.insert().from_select(table.c.keys(), sa.select(*columns).join_from(_COPIES, table, same))
    )


def _copy_runs(connection, day, wanted, originals):
    chance = random.Random(day)
    headers, words = zip(*(_header_rows(day, *key, originals[key]) for key in wanted), strict=True)
    run_ids = _insert(connection, runs, headers)

    def of_runs(rows):
        return [row | {"run_id": run_id} for row, run_id in zip(rows, run_ids, strict=True)]

    connection.execute(run_words.insert(), of_runs(words))
    entry_ids = _insert(connection, run_devices, of_runs(originals[key][1] for key in wanted))
    copies = []
    for (suite, device), run_id, entry_id in zip(wanted, run_ids, entry_ids, strict=True):
        alike = [originals.get((suite, each)) for each in range(device % lab.SPEEDS, lab.DEVICES, lab.SPEEDS)]
        _, source, _ = chance.choice(list(filter(None, alike)))
        copies.append(
            {"run": run_id, "entry": entry_id, "from_run": source["run_id"], "from_entry": source["id"]}
        )
    _COPIES.create(connection)
    connection.execute(_COPIES.insert(), copies)
    run, entry, from_run, from_entry = _COPIES.c
    _copy_rows(connection, results, results.c.run_id == from_run, run_id=run, run_device_id=entry)
    _copy_rows(connection, result_blocks, result_blocks.c.run_id == from_run, run_id=run)
    _copy_rows(connection, vectors, vectors.c.entry_id == from_entry, entry_id=entry)
    connection.execute(unanalysed.insert().from_select(["entry_id"], sa.select(entry)))
    _COPIES.drop(connection)
    return run_ids[0]


def _hurry(connection):
    """Settings for the filling alone."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA cache_size=-400000")
    else:
        for setting in ("synchronous_commit", "enable_hashjoin", "enable_mergejoin"):
            connection.exec_driver_sql(f"SET LOCAL {setting} = off")


def fill(url, size):
    database, originals = Database(url), {}
    database.migrate()
    keys = list(itertools.product(range(size.suites), range(size.devices)))
    for day in range(size.days):
        if size.copying:
            print(f"\rFilling: day {day + 1} of {size.days}", end="", file=sys.stderr)
        with database.write() as connection:
            _hurry(connection)
            real = {key for key in keys if not size.copying or day in (0, lab.step_day(key[0]))}
            originals |= {key: _original(connection, day, *key) for key in sorted(real)}
            if copied := [key for key in keys if key not in real]:
                first = _copy_runs(connection, day, copied, originals)
                if day == size.days - 1:
                    latest.offer(connection, results.c.run_id >= first)
    if size.copying:
        print(file=sys.stderr)
    with database.write() as connection:
        for device in range(size.devices):
            _store(connection, lab.ceilings_run(device))
        for day in (size.days, size.days + 1):
            _store(connection, lab.whole_run(day, 0, size.suites))
    if not database.is_sqlite:
        # What autovacuum would have done meanwhile.
        with database.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
    analyst = Analyst(database)
    while analyst.step():
        pass
    database.close()


def bytes_per_result(url):
    database = Database(url)
    with database.read() as connection:
        count = connection.scalar(sa.select(sa.func.count()).select_from(results))
        if database.is_sqlite:
            total = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        else:
            total = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        size = connection.exec_driver_sql(total).scalar()
    database.close()
    return count, float(size) / count


def load_into_page_cache(url):
    """Whatever ran before, and however long the store has lain unused."""
    database = Database(url)
    if database.file:
        with database.file.open("rb") as file:
            while file.read(2**24):
                pass
    else:
        with database.write() as connection:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
            connection.exec_driver_sql(
                "SELECT pg_prewarm(oid, 'read') FROM pg_class WHERE relkind IN ('r', 'i', 't')"
            )
            connection.rollback()
    database.close()
