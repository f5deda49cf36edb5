"""The wall time of each command that talks to a server or reads results, from its start to its end."""

import os
import shlex
import time
import uuid

import orjson

from benchmarks import importing
from tests.support import warpboard

COMMANDS = (
    "--help",
    "list",
    "doctor",
    "login",
    "devices",
    "threshold",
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
)


def time_commands(server, visitor, folder, wanted, record):
    drawn = visitor.draw()
    for name in ("old.json", "new.json"):
        (folder / name).write_bytes(orjson.dumps(visitor.new_run(drawn["numbers"])))
    (folder / "table.csv").write_text(importing.FILES["csv"](200).replace("kernel0", uuid.uuid4().hex))
    environment = os.environ | {
        "WARPBOARD_HOME": str(folder),
        "WARPBOARD_SERVER": server.url,
        "WARPBOARD_TOKEN": server.token,
    }
    for command in filter(wanted, COMMANDS):
        start = time.perf_counter()
        done = warpboard(*shlex.split(command.format(**drawn)), env=environment, cwd=folder)
        record(f"warpboard {command}", time.perf_counter() - start)
        # `doctor` ends with 1 where something is missing.
        if done.returncode > (command == "doctor"):
            raise SystemExit(f"warpboard {command}: {done.stderr}")
