"""Results as submitted, kept without loss in blocks.

A block holds up to BLOCK_LENGTH neighbouring results of one run, which compress far better together than
apart. `results` is their JSON array without samples, deflated. `samples` is a little-endian uint32 count
for every metric in that order, after the number of counts, then all the samples as float64, deflated.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa
from isal import isal_zlib

from warpboard.limits import MAX_RESULTS

from ..database import in_lists
from ..tables.runs import result_blocks
from .statements import among

BLOCK_LENGTH = 64
BLOCKS_AT_ONCE = 256
ResultData = dict[str, Any]
#: A run's row id, and a result's position in it.
Place = tuple[int, int]


def pack(results: Sequence[ResultData]) -> Iterator[tuple[int, bytes, bytes]]:
    """The rows of `result_blocks`, without the run's id. Takes the samples out of `results`."""
    for number, block in enumerate(in_lists(results, BLOCK_LENGTH)):
        counts: list[int] = []
        values: list[float] = []
        for result in block:
            for metric in result["metrics"].values():
                samples = metric.pop("samples", ())
                counts.append(len(samples))
                values += samples
        packed = np.array([len(counts), *counts], "<u4").tobytes() + np.array(values, "<f8").tobytes()
        yield number, isal_zlib.compress(orjson.dumps(block)), isal_zlib.compress(packed)


def _unpack(results: bytes, samples: bytes | None = None) -> list[ResultData]:
    block: list[ResultData] = orjson.loads(isal_zlib.decompress(results))
    if samples is not None:
        samples = isal_zlib.decompress(samples)
        metric_count = int.from_bytes(samples[:4], "little")
        counts = np.frombuffer(samples, "<u4", metric_count, 4).tolist()
        values = np.frombuffer(samples[4 * (metric_count + 1) :], "<f8").tolist()
        start = 0
        metrics = (metric for result in block for metric in result["metrics"].values())
        for metric, count in zip(metrics, counts, strict=True):
            if count:
                metric["samples"] = values[start : start + count]
                start += count
    return block


def _contents(samples: bool) -> list[sa.Column[bytes]]:
    return [result_blocks.c.results, result_blocks.c.samples] if samples else [result_blocks.c.results]


@cache
def _run_query(samples: bool) -> sa.Executable:
    own = result_blocks.c.run_id == sa.bindparam("run")
    return sa.select(*_contents(samples)).where(own).order_by(result_blocks.c.number)


def read_run(connection: sa.Connection, run_id: int, samples: bool = False) -> list[ResultData]:
    rows = connection.execute(_run_query(samples), {"run": run_id})
    return [result for row in rows for result in _unpack(*row)]


@cache
def _blocks_query(samples: bool) -> sa.Executable:
    run_id, number = result_blocks.c["run_id", "number"]
    key = sa.cast(run_id, sa.BigInteger) * MAX_RESULTS + number
    return sa.select(key, *_contents(samples)).where(among(run_id, "runs"), among(key, "keys"))


def each_place(
    connection: sa.Connection, places: Iterable[Place], samples: bool = False
) -> Iterator[tuple[Place, ResultData]]:
    """A block at a time, in no particular order."""
    wanted: defaultdict[int, list[Place]] = defaultdict(list)
    for place in places:
        wanted[place[0] * MAX_RESULTS + place[1] // BLOCK_LENGTH].append(place)
    for keys in in_lists(sorted(wanted), BLOCKS_AT_ONCE):
        chosen = {"runs": list({key // MAX_RESULTS for key in keys}), "keys": keys}
        for key, *contents in connection.execute(_blocks_query(samples), chosen).all():
            block = _unpack(*contents)
            yield from ((place, block[place[1] % BLOCK_LENGTH]) for place in wanted[key])


def read_places(
    connection: sa.Connection, places: Iterable[Place], samples: bool = False
) -> dict[Place, ResultData]:
    return dict(each_place(connection, places, samples))
