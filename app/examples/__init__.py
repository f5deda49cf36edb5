"""The example runs: two published tables, and runs that Warpboard recorded."""

import gzip
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from warpboard.document import Origin, Run, parse_run
from warpboard.importers import ImportOptions, import_file

from ..database import Database
from ..errors import Conflict, Gone
from ..store.ingest import store_run

FOLDER = Path(__file__).parent
PUBLISHED = (
    ("v100-offload.txt", "Tesla V100", "Published in github.com/tishden/gpu_benchmark, commit ed03e392"),
    ("orin-octree.txt", None, "Published in github.com/xuyanwen2012/ppl-ultimate, commit af341dad"),
)
RECORDED_CREDIT = "Recorded with Warpboard"


def _credited(run: Run, credit: str) -> Run:
    origin = (run.origin or Origin()).model_copy(update={"credit": credit})
    return run.model_copy(update={"id": f"example-{run.id}", "origin": origin})


def example_runs() -> Iterator[Run]:
    for file, device, credit in PUBLISHED:
        (run,) = import_file(FOLDER / file, ImportOptions(device=device))
        yield _credited(run, credit)
    for path in sorted(FOLDER.glob("*.jsonl.gz")):
        for line in gzip.decompress(path.read_bytes()).splitlines():
            yield _credited(parse_run(line), RECORDED_CREDIT)


def load_examples(database: Database) -> None:
    """Store those that are neither there already nor removed."""
    for run in example_runs():
        with suppress(Gone, Conflict):
            store_run(database, run, example=True)
