"""Times ingest, every route, page, command and importer: `python -m benchmarks.speed`. See docs/speed.md."""

import argparse
import os
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import importing, rivals, routes, stores
from benchmarks.commands import COMMANDS, Shell
from benchmarks.databases import PostgresServer, SqliteFiles, temporary
from benchmarks.stopwatch import Http, peak_memory
from benchmarks.tables import Report
from tests.support import Postgres, Server, wait_for

PARTS = ("reads", "pages", "ingest", "commands", "archive", "writes", "importers")
DATABASES = ("sqlite", "postgres")
# The servers take turns, so that a change in the machine's load meets them all.
INGEST_ROUNDS, RUNS_PER_ROUND = 6, 25


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs="+", choices=stores.SIZES, default=list(stores.SIZES))
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", default="", metavar="REGEX", help="Only these reads, pages and commands")
    parser.add_argument("--repeats", type=int, default=20, help="Of each read and page; of commands, a sixth")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the SQLite stores here")
    parser.add_argument("--postgres", metavar="URL", help="Keep the PostgreSQL stores on this server")
    parser.add_argument("--mlflow", metavar="PROGRAM", help="`mlflow`, in an environment of its own")
    return parser.parse_args()


def race(http, visitor, databases, mlflow, scratch):
    """Facts about ingest."""
    with ExitStack() as stack:
        bare = stack.enter_context(rivals.bare(stack.enter_context(temporary(databases))))
        servers = {
            "ours": (rivals.poster(http, f"{routes.API}/runs"), RUNS_PER_ROUND),
            "bare": (bare, RUNS_PER_ROUND),
        }
        if mlflow:
            url = stack.enter_context(temporary(databases))
            servers["mlflow"] = stack.enter_context(rivals.mlflow(mlflow, url, scratch)), 1
        results, seconds = defaultdict(int), defaultdict(float)
        for round_number in range(INGEST_ROUNDS + 1):
            runs = [visitor.new_run() for _ in range(RUNS_PER_ROUND)]
            for name, (post, count) in servers.items():
                taken = sum(map(post, runs[:count]))
                if round_number:
                    results[name] += sum(len(run["results"]) for run in runs[:count])
                    seconds[name] += taken
    rate = {name: results[name] / seconds[name] for name in servers}
    facts = {"Results stored a second": f"{rate['ours']:,.0f}"}
    if mlflow:
        facts["MLflow beside it"] = f"{rate['mlflow']:,.0f}"
        facts["Times MLflow's"] = f"{rate['ours'] / rate['mlflow']:.0f}"
    facts["A bare endpoint beside it"] = f"{rate['bare']:,.0f}"
    return facts | {"Share of the bare endpoint's": f"{rate['ours'] / rate['bare']:.0%}"}


def time_commands(shell, visitor, wanted, repeats):
    for _ in range(repeats):
        shell.time_commands(list(filter(wanted, COMMANDS)), visitor)
        if wanted("worker"):
            shell.time_worker()


def time_archiving(shell, databases, url, size):
    with ExitStack() as stack:
        if size == stores.SIZES["large"]:
            stores.fill(url := stack.enter_context(temporary(databases)), stores.TENTH)
        shell.time_archiving(url, stack.enter_context(temporary(databases)))


def measure(arguments, databases, size_name, scratch, report):
    size, store = stores.SIZES[size_name], f"{databases.title}, {size_name}"
    parts, wanted, record = arguments.part, re.compile(arguments.only).search, partial(report.record, store)
    print(f"{time.strftime('%X')} {store}", file=sys.stderr)
    url, new = databases.open(f"warpboard_{size_name}")
    if new:
        stores.fill(url, size)
    stores.load_into_page_cache(url)
    count, each = stores.bytes_per_result(url)
    facts = {"Results": f"{count / 1e6:.1f} million" if count > 1e6 else f"{count:,}"}
    start = time.perf_counter()
    with Server(scratch / store, "--db", url) as server:
        http = Http(server.url, server.token)
        http.send("GET", "/healthz")
        first_answer = time.perf_counter() - start
        http.send("GET", "/")
        first_page = http.seconds
        wait_for(lambda: not http.json("GET", f"{routes.API}/regressions")["pending"], 1200)
        visitor = routes.Visitor(http, size, random.Random(arguments.seed), record)
        shell = Shell(server, scratch, record)
        for part, paths in (("reads", routes.READS), ("pages", routes.PAGES)):
            for path in filter(wanted, paths if part in parts else ()):
                visitor.read(path, arguments.repeats)
        if "ingest" in parts:
            facts |= race(http, visitor, databases, arguments.mlflow, scratch)
        if "commands" in parts:
            time_commands(shell, visitor, wanted, max(arguments.repeats // 6, 1))
        if "writes" in parts:
            visitor.write()
        if "archive" in parts:
            time_archiving(shell, databases, url, size)
        facts |= {
            "Bytes on disk per result, with samples and indexes": f"{each:.0f}",
            "From start to the first answer, s": f"{first_answer:.1f}",
            "The first page after that, s": f"{first_page:.1f}",
            "The server's peak memory, MB": f"{peak_memory(server.process.pid) / 1e6:.0f}",
            "Load average": f"{os.getloadavg()[0]:.1f}",
        }
    report.state(store, facts)


def main():
    arguments, report = parse_arguments(), Report()
    print(f"{os.cpu_count()} cores, seed {arguments.seed}")
    with ExitStack() as stack:
        # What was measured is printed even if a later part fails.
        stack.callback(report.print)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for kind in arguments.database if set(arguments.part) != {"importers"} else ():
            if kind == "sqlite":
                databases = SqliteFiles(arguments.keep or scratch)
            else:
                databases = PostgresServer(
                    arguments.postgres or stack.enter_context(Postgres()).create_database("speed")
                )
            for size in arguments.size:
                measure(arguments, databases, size, scratch, report)
    if "importers" in arguments.part:
        print()
        importing.measure(importing.FILES, [200, 20_000])


if __name__ == "__main__":
    main()
