"""The wall time of every command, from its start to its end."""

import os
import subprocess
import time
import uuid

import orjson

from benchmarks import importing
from benchmarks.routes import IDLE_WORKER
from tests.support import ROOT, WARPBOARD, warpboard

TASK = "primitives --benchmark sum --variant cpu"
#: In an order in which each finds what it needs.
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
    "token revoke {token}",
    "job submit timed",
    "job list",
    "job cancel {job}",
    "push",
    "remove-examples",
    "compare {earlier} {run}",
    "compare branch:main {whole}",
    "compare branch:main new.json",
    "compare old.json new.json",
    "import new.json",
    "devices name gpu0 Named --run {imported}",
    "import table.csv",
    "exec --cpu -- cat table.csv",
    "run {task}",
    "report --suite {suite}",
    "plan",
    "segments --out segments",
    "graph500 {example}",
)


class Shell:
    """Runs commands in a folder, as a client of the server."""

    def __init__(self, server, folder, record):
        self._api, self._folder, self._record = server.api, folder, record
        self._environment = os.environ | {
            "WARPBOARD_HOME": str(folder),
            "WARPBOARD_SERVER": server.url,
            "WARPBOARD_TOKEN": server.token,
        }

    def _time(self, command, *more, **values):
        words = [word.format(**values) for word in command.replace("{task}", TASK).split()]
        start = time.perf_counter()
        done = warpboard(*words, *more, env=self._environment, cwd=self._folder)
        self._record(f"warpboard {command}", time.perf_counter() - start)
        # `doctor` ends with 1 where something is missing.
        if done.returncode > (command == "doctor"):
            raise SystemExit(f"warpboard {command}: {done.stderr}")

    def _newest(self, path):
        return max((item["id"] for item in self._api.get(path).json()["items"]), default=None)

    def time_commands(self, commands, visitor):
        drawn = visitor.draw()
        old, new = (visitor.new_run(drawn["numbers"]) for _ in range(2))
        for name, run in (("old.json", old), ("new.json", new)):
            (self._folder / name).write_bytes(orjson.dumps(run))
        table = importing.FILES["csv"](200).replace("kernel0", uuid.uuid4().hex)
        (self._folder / "table.csv").write_text(table)
        self._api.post("/workers", json=IDLE_WORKER)
        drawn |= {"example": ROOT / "app/examples/h100-graph.jsonl.gz", "imported": new["id"]}
        for command in commands:
            self._time(command, **drawn, token=self._newest("/tokens"), job=self._newest("/jobs"))
        self._api.delete(f"/runs/{new['id']}")

    def time_worker(self):
        """Its start, and one job from the asking to the stored run."""
        start = time.perf_counter()
        with subprocess.Popen(
            [*WARPBOARD, "worker"], env=self._environment, cwd=self._folder, stderr=subprocess.PIPE, text=True
        ) as worker:
            try:
                if not any('"event": "ready"' in line for line in worker.stderr):
                    raise SystemExit("the worker did not start")
                self._record("warpboard worker", time.perf_counter() - start)
                self._time("job submit {task} --wait")
            finally:
                worker.terminate()
                worker.communicate()

    def time_archiving(self, url, empty_url):
        self._time("export", "archive", "--db", url)
        self._time("restore", "archive", "--db", empty_url)
        (self._folder / "archive").unlink()
