"""The speed benchmark stays true to the server. Nothing here is timed."""

import random
import re

from typer.main import get_command

from benchmarks import lab, routes, stores
from benchmarks.commands import COMMANDS
from benchmarks.stopwatch import Http
from benchmarks.tables import PUBLISHED
from tests.support import Server
from warpboard.cli import build

SIZE = stores.Size(days=16, suites=1, devices=1, copying=True)
EVERY_COMMAND = (*COMMANDS, "worker", "job submit {task} --wait", "export", "restore")


def test_it_reaches_every_route_of_a_store_whose_copied_runs_are_whole(tmp_path, home):
    stores.fill(url := str(tmp_path / "lab.db"), SIZE)
    with Server(home, "--db", url) as server:
        http, timed = Http(server.url, server.token), []
        copy, original = (
            http.json("GET", f"/api/v1/runs/{lab.run_id(day, 0, 0)}?samples=true") for day in (3, 0)
        )
        assert (copy["source"]["commit"], copy["results"]) == (lab.commit_of(3), original["results"])
        assert original["results"] == lab.run(0, 0, 0)["results"]

        visitor = routes.Visitor(http, SIZE, random.Random(0), lambda name, _: timed.append(name))
        for path in routes.READS + routes.PAGES:
            visitor.read(path, 1)
        visitor.write()
        for path, methods in http.json("GET", "/openapi.json")["paths"].items():
            for method in methods:
                pattern = f"{method.upper()} {re.sub('{.*?}', '[^/]+', path)}"
                assert any(re.fullmatch(pattern, name.partition("?")[0]) for name in timed), pattern
    timed += [f"warpboard {command}" for command in EVERY_COMMAND]
    assert {name for labels in PUBLISHED.values() for name in labels} <= set(timed)


def test_it_times_every_command():
    def names(command, path):
        for name, child in getattr(command, "commands", {}).items():
            yield f"{path}{name} "
            yield from names(child, f"{path}{name} ")

    for name in set(names(get_command(build()), "")) - {"serve "}:
        assert any(f"{command} ".startswith(name) for command in EVERY_COMMAND), name
