"""Many clients of one server process at once."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.reliability.furnished import ok
from tests.reliability.ledger import DEVICES, UNPOOLED, Ledger
from tests.support import Server, scaled

CLIENTS = 32
READS = ("/runs", "/results", "/devices", "/history?limit=5", "/regressions", "/views/explore?benchmark=copy")
pytestmark = pytest.mark.timeout(scaled(300, 3600))


@pytest.fixture
def api(home, database_url):
    with Server(home, "--db", database_url) as server:
        server.api.timeout = 200
        server.api.headers.update(UNPOOLED)
        yield server.api


def together(work):
    start = threading.Barrier(CLIENTS)

    def client(index):
        start.wait()
        work(index)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))


def test_writers_and_readers_agree_and_each_run_is_stored_once(api):
    ledger, created, rounds = Ledger(), [], scaled(2, 40)

    def work(index):
        for turn in range(rounds):
            # Each run has two senders.
            number = turn * CLIENTS // 2 + index // 2
            if ok(api.post("/runs", json=ledger.run(number))).status_code == 201:
                created.append(number)
            ledger.acknowledged.add(number)
            assert ledger.is_whole(api.get(f"/runs/run-{number}?samples=true"), number)
            ok(api.get(READS[(index + turn) % len(READS)]))

    together(work)
    assert Counter(created) == Counter(ledger.acknowledged)
    assert len(api.get("/devices").json()["items"]) == DEVICES
    ledger.audit(api)


def test_deleting_renaming_and_annotating_amid_submissions(api):
    ledger, rounds = Ledger(), scaled(2, 30)

    def work(index):
        chance = random.Random(index)
        for turn in range(rounds):
            number, neighbour = turn * CLIENTS + index, f"/runs/run-{turn * CLIENTS + (index ^ 1)}"
            ok(api.post("/runs", json=ledger.run(number)))
            if chance.random() < 0.6:
                ok(api.delete(f"/runs/run-{number}"))
            else:
                ledger.acknowledged.add(number)
            method, path, body = chance.choice(
                [
                    ("POST", "/device-aliases", {"alias": "Card 1", "name": "Card 0"}),
                    ("DELETE", "/device-aliases?alias=Card 1", None),
                    ("PUT", f"{neighbour}/note", {"note": "seen"}),
                    ("PUT", f"{neighbour}/original", "the same file for all"),
                    ("GET", f"{neighbour}/results", None),
                    ("GET", chance.choice(READS), None),
                ]
            )
            assert api.request(method, path, json=body).status_code in (200, 204, 404, 410)

    together(work)
    ledger.audit(api)
    ok(api.post("/device-aliases", json={"alias": "Card 1", "name": "Card 0"}))
    assert sorted(device["name"] for device in api.get("/devices").json()["items"]) == ["Card 0", "Card 2"]
