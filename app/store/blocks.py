"""Results as submitted, kept without loss in blocks.

A block holds up to BLOCK_LENGTH neighbouring results of one run, which compress far better together than
apart. `results` is their JSON array without samples, deflated. `samples` is a little-endian uint32 count
for every metric in that order, after the number of counts, then all the samples as float64, deflated.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from warpboard.limits import MAX_RESULTS

from ..database import in_lists
from ..tables.runs import result_blocks
from .statements import among

BLOCK_LENGTH = 64
BLOCKS_AT_ONCE = 256
ResultData = dict[str, Any]
#: A run's row id, and a result's position in it.
Place = tuple[int, int]


def pack(results: Sequence[ResultData]) -> Iterator[dict[str, Any]]:
    """The rows of `result_blocks`. Takes the samples out of `results`."""
    for number, block in enumerate(in_lists(results, BLOCK_LENGTH)):
        counts: list[int] = []
        values: list[float] = []
        for result in block:
            for metric in result["metrics"].values():
                samples = metric.pop("samples", ())
                counts.append(len(samples))
                values += samples
        packed = np.array([len(counts), *counts], "<u4").tobytes() + np.array(values, "<f8").tobytes()
        yield {
            "number": number,
            "results": zlib.compress(orjson.dumps(block), 1),
            "samples": zlib.compress(packed, 1),
        }


def _unpack(results: bytes, samples: bytes | None = None) -> list[ResultData]:
    """Takes a block's inflated parts."""
    block: list[ResultData] = orjson.loads(results)
    if samples is not None:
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
    return [result for row in rows for result in _unpack(*map(zlib.decompress, row))]


@cache
def _blocks_query(samples: bool) -> sa.Executable:
    run_id, number = result_blocks.c["run_id", "number"]
    key = sa.cast(run_id, sa.BigInteger) * MAX_RESULTS + number
    return sa.select(key, *_contents(samples)).where(among(run_id, "runs"), among(key, "keys"))


def _each_block(
    connection: sa.Connection, places: Iterable[Place], samples: bool
) -> Iterator[tuple[int, list[int], list[bytes]]]:
    wanted: defaultdict[int, list[int]] = defaultdict(list)
    for run_id, position in places:
        wanted[run_id * MAX_RESULTS + position // BLOCK_LENGTH].append(position)
    for keys in in_lists(sorted(wanted), BLOCKS_AT_ONCE):
        chosen = {"runs": list({key // MAX_RESULTS for key in keys}), "keys": keys}
        for key, *contents in connection.execute(_blocks_query(samples), chosen).all():
            yield key // MAX_RESULTS, wanted[key], list(map(zlib.decompress, contents))


def each_block(connection: sa.Connection, places: Iterable[Place]) -> Iterator[tuple[int, list[int], bytes]]:
    """A run's row id, the wanted positions in one of its blocks, and that block's JSON array."""
    return (
        (run_id, positions, text) for run_id, positions, (text,) in _each_block(connection, places, False)
    )


def each_place(
    connection: sa.Connection, places: Iterable[Place], samples: bool = False
) -> Iterator[tuple[Place, ResultData]]:
    """A block at a time, in no particular order."""
    for run_id, positions, contents in _each_block(connection, places, samples):
        block = _unpack(*contents)
        for position in positions:
            yield (run_id, position), block[position % BLOCK_LENGTH]


def read_places(
    connection: sa.Connection, places: Iterable[Place], samples: bool = False
) -> dict[Place, ResultData]:
    return dict(each_place(connection, places, samples))
