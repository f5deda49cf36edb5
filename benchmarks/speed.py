"""Times ingest, every route, page, command and importer: `python -m benchmarks.speed`. See docs/speed.md."""

import argparse
import os
import random
import re
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psycopg
import sqlalchemy as sa

from benchmarks import importing, rivals, routes, stores
from benchmarks.commands import ARCHIVING, COMMANDS, time_commands
from benchmarks.stopwatch import Http, Timings, print_table
from tests.support import Postgres, Server, wait_for

PARTS = ("reads", "pages", "ingest", "commands", "writes", "importers")
TITLES = {"reads": "GET", "pages": "Page", "commands": "Command", "writes": "Request"}
DATABASES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}
# A quiet server loads its change-point library after six.
SETTLING_SECONDS = 10
# The servers take turns, so that a change in the machine's load meets them all.
INGEST_ROUNDS, RUNS_PER_ROUND = 6, 25


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs="+", choices=stores.SIZES, default=list(stores.SIZES))
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=list(DATABASES))
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", default="", metavar="REGEX", help="Only these reads, pages and commands")
    parser.add_argument("--repeats", type=int, default=20, help="Of each read and page; of commands, a sixth")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the SQLite stores here")
    parser.add_argument("--postgres", metavar="URL", help="Keep the PostgreSQL stores on this server")
    parser.add_argument("--mlflow", metavar="PROGRAM", help="`mlflow`, in an environment of its own")
    return parser.parse_args()


class Session:
    def __init__(self, arguments, stack):
        self._arguments, self._stack = arguments, stack
        self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._postgres = arguments.postgres
        if "postgres" in arguments.database and not self._postgres:
            self._postgres = stack.enter_context(Postgres()).create_database("speed")
        self.timings, self.facts = defaultdict(Timings), defaultdict(dict)

    def _administer(self, statement, *values):
        with psycopg.connect(self._postgres, autocommit=True) as connection:
            return connection.execute(statement, values).rowcount

    def _database(self, kind, name=None):
        """Its URL, and whether it is new. One without a name is temporary."""
        lasting, name = bool(name), name or f"scratch_{uuid.uuid4().hex}"
        if kind == "sqlite":
            path = ((lasting and self._arguments.keep) or self._scratch).resolve() / f"{name}.db"
            return f"sqlite:///{path}", not path.exists()
        if new := not self._administer("SELECT FROM pg_database WHERE datname = %s", name):
            self._administer(f"CREATE DATABASE {name}")
        if not lasting:
            self._stack.callback(self._administer, f"DROP DATABASE {name} WITH (FORCE)")
        return sa.make_url(self._postgres).set(database=name).render_as_string(hide_password=False), new

    def measure(self, kind, size_name):
        url, new = self._database(kind, f"warpboard_{size_name}")
        size, store = stores.SIZES[size_name], f"{DATABASES[kind]}, {size_name}"
        if new:
            stores.fill(url, size)
        count, each = stores.bytes_per_result(url)
        facts = {"Results": f"{count:,}", "Bytes on disk per result": f"{each:.0f}"}
        start = time.perf_counter()
        with Server(self._scratch / store, "--db", url) as server:
            http = Http(server.url, server.token)
            http.send("GET", "/healthz")
            facts["From start to first answer, s"] = f"{time.perf_counter() - start:.2f}"
            http.send("GET", "/")
            facts["First page after that, s"] = f"{http.seconds:.2f}"
            time.sleep(SETTLING_SECONDS)
            wait_for(lambda: not http.json("GET", f"{routes.API}/regressions")["pending"], 1200)
            visitor = routes.Visitor(http, size, random.Random(self._arguments.seed))
            facts |= self._visit(kind, store, url, server, http, visitor)
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            facts["Server's peak memory, MB"] = f"{int(re.search(r'VmHWM:(.*)kB', status)[1]) * 1024e-6:.0f}"
        facts["Load average"] = f"{os.getloadavg()[0]:.1f}"
        for name, value in facts.items():
            self.facts[name][store] = value

    def _visit(self, kind, store, url, server, http, visitor):
        parts, wanted = self._arguments.part, re.compile(self._arguments.only).search
        record = {part: partial(self.timings[part].add, store) for part in TITLES}
        for part, paths in (("reads", routes.READS), ("pages", routes.PAGES)):
            for path in filter(wanted, paths if part in parts else ()):
                visitor.read(path, self._arguments.repeats, record[part])
        facts = self._race(kind, http, visitor) if "ingest" in parts else {}
        commands = list(filter(wanted, COMMANDS + ARCHIVING * store.endswith("small")))
        for _ in range(max(self._arguments.repeats // 6, 1) * ("commands" in parts)):
            time_commands(commands, server, url, visitor, self._scratch, record["commands"])
        if "writes" in parts:
            visitor.write(record["writes"])
            if untimed := routes.untimed_routes(http, [*routes.READS, *self.timings["writes"].names]):
                print("Not timed:", ", ".join(untimed))
        return facts

    def _race(self, kind, http, visitor):
        with ExitStack() as stack:
            servers = {
                "Warpboard": (rivals.poster(http, f"{routes.API}/runs"), RUNS_PER_ROUND),
                "bare endpoint": (stack.enter_context(rivals.bare(self._database(kind)[0])), RUNS_PER_ROUND),
            }
            if self._arguments.mlflow:
                mlflow = rivals.mlflow(self._arguments.mlflow, self._database(kind)[0], self._scratch)
                servers["MLflow"] = stack.enter_context(mlflow), 1
            results, seconds = defaultdict(int), defaultdict(float)
            for round_number in range(INGEST_ROUNDS + 1):
                runs = [visitor.new_run() for _ in range(RUNS_PER_ROUND)]
                for name, (post, count) in servers.items():
                    taken = sum(map(post, runs[:count]))
                    if round_number:
                        results[name] += sum(len(run["results"]) for run in runs[:count])
                        seconds[name] += taken
        return {
            f"Results stored a second: {name}": f"{results[name] / seconds[name]:,.0f}" for name in servers
        }


def main():
    arguments = parse_arguments()
    print(f"{os.cpu_count()} cores, seed {arguments.seed}")
    with ExitStack() as stack:
        session = Session(arguments, stack)
        for kind in arguments.database if set(arguments.part) != {"importers"} else ():
            for size in arguments.size:
                session.measure(kind, size)
    rows = {name: list(row.values()) for name, row in session.facts.items()}
    print_table("Store", list(session.facts.get("Results", ())), rows)
    for part, title in TITLES.items():
        session.timings[part].print(title)
    if "importers" in arguments.part:
        print()
        importing.measure(importing.FILES, [200, 20_000])


if __name__ == "__main__":
    main()
