"""The wall time of each command that talks to a server or reads results, from its start to its end."""

import os
import time
import uuid

import orjson

from benchmarks import importing
from tests.support import ROOT, warpboard

COMMANDS = (
    "--help",
    "list",
    "doctor",
    "login",
    "devices",
    "devices alias Unused Idle",
    "devices unalias Unused",
    "threshold",
    "token create timed",
    "token list",
    "job list",
    "push",
    "remove-examples",
    "compare {earlier} {run}",
    "compare branch:main {whole}",
    "compare branch:main new.json",
    "compare old.json new.json",
    "import new.json",
    "import table.csv",
    "exec --cpu -- cat table.csv",
    "report --suite {suite}",
    "plan",
    "segments --out segments",
    "graph500 {example}",
)
#: Their time grows with the store, to many minutes.
ARCHIVING = ("export archive --db {url}", "restore archive --db {empty}")


def time_commands(commands, server, url, visitor, folder, record):
    example, empty = ROOT / "app/examples/h100-graph.jsonl.gz", f"{uuid.uuid4().hex}.db"
    drawn = visitor.draw() | {"example": example, "url": url, "empty": empty}
    for name in ("old.json", "new.json"):
        (folder / name).write_bytes(orjson.dumps(visitor.new_run(drawn["numbers"])))
    (folder / "table.csv").write_text(importing.FILES["csv"](200).replace("kernel0", uuid.uuid4().hex))
    environment = os.environ | {
        "WARPBOARD_HOME": str(folder),
        "WARPBOARD_SERVER": server.url,
        "WARPBOARD_TOKEN": server.token,
    }
    for command in commands:
        start = time.perf_counter()
        done = warpboard(*(word.format(**drawn) for word in command.split()), env=environment, cwd=folder)
        record(f"warpboard {command}", time.perf_counter() - start)
        # `doctor` ends with 1 where something is missing.
        if done.returncode > (command == "doctor"):
            raise SystemExit(f"warpboard {command}: {done.stderr}")
