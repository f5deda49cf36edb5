"""Keeps today's format as the next folder of formats/: `python -m tests.reliability.keep_format`."""

import gzip
import json
import shutil
import tempfile
from pathlib import Path

from tests.reliability.furnished import FORMATS, everything, furnish, opened
from warpboard.app.archive.export import export


def keep(folder):
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "sqlite.db")
        with opened(str(file)) as api:
            furnish(api)
        (folder / "sqlite.db.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        export(str(file), folder / "archive.jsonl.gz")
        with opened(str(file)) as api:
            answers = json.dumps(everything(api), indent=1).encode()
    (folder / "answers.json.gz").write_bytes(gzip.compress(answers, mtime=0))


if __name__ == "__main__":
    new = FORMATS / str(len(list(FORMATS.iterdir())) + 1)
    new.mkdir()
    shutil.copy(FORMATS / "1" / "run.json", new)
    keep(new)
