"""The speed benchmark stays true to the server. Nothing here is timed."""

import random

from benchmarks import lab, routes, stores
from benchmarks.stopwatch import Http
from tests.support import Server

SIZE = stores.Size(days=16, suites=1, devices=1, copying=True)


def test_it_reaches_every_route_of_a_store_whose_copied_runs_are_whole(tmp_path, home):
    stores.fill(url := str(tmp_path / "lab.db"), SIZE)
    with Server(home, "--db", url) as server:
        http, timed = Http(server.url, server.token), []
        copy, original = (
            http.json("GET", f"/api/v1/runs/{lab.run_id(day, 0, 0)}?samples=true") for day in (3, 0)
        )
        assert (copy["source"]["commit"], copy["results"]) == (lab.commit_of(3), original["results"])
        assert original["results"] == lab.run(0, 0, 0)["results"]

        visitor = routes.Visitor(http, SIZE, random.Random(0))
        for path in routes.READS + routes.PAGES:
            visitor.read(path, 0, None)
        visitor.write(lambda name, _: timed.append(name))
        assert routes.untimed_routes(http, routes.READS + timed) == []
