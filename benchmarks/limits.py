"""The server's processor time and memory for documents of growing size, up to the largest that it takes.

python -m benchmarks.limits [--db URL]
"""

import argparse
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import psutil

from benchmarks.stopwatch import peak_memory, reset_peak_memory
from tests.support import Server


def document(results: int, samples: int, metrics: int = 0) -> bytes:
    times = np.random.default_rng(0).uniform(1e-3, 2e-3, (results, samples)).round(7)
    more = {f"m{number}": {"unit": "", "value": 1} for number in range(metrics)}
    suite = uuid.uuid4().hex[:8]
    items = [
        {"suite": suite, "benchmark": "copy", "params": {"n": n}, "device": "gpu0"}
        | {"metrics": {"time": {"unit": "s", "samples": row}} | more}
        for n, row in enumerate(times)
    ]
    run: dict[str, Any] = {"format": 1, "id": suite, "devices": {"gpu0": {"name": "Card"}}, "results": items}
    return orjson.dumps(run, option=orjson.OPT_SERIALIZE_NUMPY)


def documents() -> Iterator[tuple[str, bytes]]:
    for results, samples in ((1000, 100), (10_000, 100), (1000, 1000), (200_000, 35)):
        yield f"{results:,} results of {samples:,} samples", document(results, samples)
    yield "12,500 results of 256 metrics", document(12_500, 1, 255)
    fields = b",".join(b'"%x":0' % number for number in range(9_900_000))
    yield "9,900,000 unknown fields", b"{" + fields + b"}"


def measure(body: bytes, db: str | None) -> tuple[int, float, float]:
    """The status, seconds and added MiB, in a new server process."""
    with (
        tempfile.TemporaryDirectory() as home,
        Server(Path(home), "--db", db or f"{home}/limits.db") as server,
    ):
        process = psutil.Process(server.process.pid)
        server.api.post("/runs", content=document(10, 10))
        reset_peak_memory(process.pid)
        memory, seconds = process.memory_info().rss, sum(process.cpu_times()[:2])
        status = server.api.post("/runs", content=body, timeout=900).status_code
        return status, sum(process.cpu_times()[:2]) - seconds, (peak_memory(process.pid) - memory) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="a scratch database; default: a new SQLite file")
    db = parser.parse_args().db
    print("| Document | MiB | Answer | CPU seconds | Added memory, MiB |\n|---|---|---|---|---|")
    for name, body in documents():
        status, seconds, memory = measure(body, db)
        print(f"| {name} | {len(body) / 2**20:.1f} | {status} | {seconds:.2f} | {memory:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
