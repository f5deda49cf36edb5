"""The server is killed, its database restarts and its disk fills up, all while runs arrive."""

import os
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest

from tests.reliability.furnished import ok, opened
from tests.reliability.ledger import UNPOOLED, Ledger
from tests.support import Postgres, Server, make_run, scaled, wait_for
from warpboard import spool
from warpboard.client import Client, ServerError
from warpboard.delivery import Delivery
from warpboard.document import Run

WRITERS = 6
pytestmark = pytest.mark.timeout(scaled(300, 3600))


@pytest.fixture(scope="module")
def postgres():
    """A cluster that no other module's tests depend on."""
    with Postgres() as cluster:
        yield cluster


class CountingClient(Client):
    """The commands' own client, which also notes each refusal that it retries."""

    def __init__(self, server):
        super().__init__(server.url)
        self.refusals = []

    def _request_once(self, method, path, **options):
        try:
            return super()._request_once(method, path, headers=UNPOOLED, **options)
        except ServerError as error:
            self.refusals.append(error.status)
            raise


@contextmanager
def submitting(server, ledger, writers=WRITERS):
    """Each writer sends one run after another, and each run until it is acknowledged."""
    client, stop = CountingClient(server), threading.Event()

    def write():
        while not stop.is_set():
            number = next(ledger.numbers)
            client.request("POST", "/runs", json=ledger.run(number), patience=200)
            ledger.acknowledged.add(number)

    with ThreadPoolExecutor(writers) as pool:
        started = [pool.submit(write) for _ in range(writers)]
        try:
            yield client.refusals
        finally:
            stop.set()
    for writer in started:
        writer.result()


def wait_for_runs(ledger, more):
    wanted = len(ledger.acknowledged) + more
    wait_for(lambda: len(ledger.acknowledged) >= wanted)


def test_a_killed_server_keeps_every_acknowledged_run_and_half_of_none(home, database_url):
    ledger, chance, unanswered, outcomes = Ledger(), random.Random(0), [], []

    def write(server, killed):
        while not killed.is_set():
            number = next(ledger.numbers)
            try:
                ok(server.api.post("/runs", json=ledger.run(number), headers=UNPOOLED))
            except httpx.TransportError:
                unanswered.append(number)
                return
            ledger.acknowledged.add(number)

    def settle(server):
        while unanswered:
            number = unanswered.pop()
            found = server.api.get(f"/runs/run-{number}?samples=true")
            assert found.status_code == 404 or ledger.is_whole(found, number)
            again = ok(server.api.post("/runs", json=ledger.run(number)))
            assert again.status_code == (200 if found.is_success else 201)
            ledger.acknowledged.add(number)
            outcomes.append(found.is_success)

    for _ in range(scaled(2, 100)):
        with Server(home, "--db", database_url) as server, ThreadPoolExecutor(WRITERS) as pool:
            settle(server)
            killed = threading.Event()
            writers = [pool.submit(write, server, killed) for _ in range(WRITERS)]
            try:
                wait_for_runs(ledger, 2)
                time.sleep(chance.uniform(0, 0.1))
            finally:
                server.process.kill()
                killed.set()
            for writer in writers:
                writer.result()
    with Server(home, "--db", database_url) as server:
        settle(server)
        ledger.audit(server.api)
    assert outcomes, "no kill met a submission"
    print(f"{len(ledger.acknowledged)} runs; {len(outcomes)} cut off, of which {sum(outcomes)} were stored")


def test_runs_are_retried_while_postgresql_restarts(home, postgres):
    ledger = Ledger()
    with Server(home, "--db", postgres.create_database("restarted")) as server:
        with submitting(server, ledger) as refusals:
            for mode in ["immediate", "fast"] * scaled(1, 10):
                wait_for_runs(ledger, 3)
                postgres.control("stop", mode)
                try:
                    before = len(refusals)
                    wait_for(lambda before=before: len(refusals) > before)
                    health = server.api.get(f"{server.url}/healthz")
                    assert (health.status_code, health.headers["Retry-After"]) == (503, "1")
                finally:
                    postgres.control("start")
            wait_for_runs(ledger, 3)
        assert set(refusals) == {503}
        ledger.audit(server.api)


def fill_and_free(server, free):
    ledger = Ledger(samples=1500)
    with submitting(server, ledger, 2) as refusals:
        try:
            wait_for(lambda: len(refusals) > 2)
            assert ok(server.api.get("/runs")).json()["items"]
        finally:
            free()
        wait_for_runs(ledger, 2)
    assert set(refusals) == {503}
    ledger.audit(server.api)


def limit_files(process, size):
    """As the owner, who needs no privilege for it."""
    user = process.uids().real if os.geteuid() == 0 else None
    for each in (process, *process.children()):
        subprocess.run(["prlimit", f"--pid={each.pid}", f"--fsize={size}:"], user=user, check=each is process)


def test_runs_are_retried_while_the_database_cannot_grow(home, database_url, request):
    # Under pytest the server's log would be a file, which the limit also binds.
    with Server(home, "--db", database_url, stderr=subprocess.DEVNULL) as server:
        writer, size = psutil.Process(server.process.pid), 2 * 2**20
        if database_url.startswith("postgresql"):
            pid_file = request.getfixturevalue("postgres").folder / "data" / "postmaster.pid"
            # A segment of its log just fits.
            writer, size = psutil.Process(int(pid_file.read_text().split()[0])), 16 * 2**20
        limit_files(writer, size)
        fill_and_free(server, lambda: limit_files(writer, "unlimited"))


if scaled(False, os.geteuid() == 0):

    def test_runs_are_retried_while_the_disk_is_full(home, database_url, postgres):
        """On a small file system of its own, which only root can mount."""
        disk = postgres.folder / f"disk-{database_url[:6]}"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m,uid=postgres", "tmpfs", disk], check=True)
        try:
            url = f"sqlite:///{disk}/full.db"
            if database_url.startswith("postgresql"):
                postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
                url = postgres.create_database("filled")
                postgres.execute("ALTER DATABASE filled SET TABLESPACE small")
            with Server(home, "--db", url) as server:
                grow = ["mount", "-o", "remount,size=200m", disk]
                fill_and_free(server, lambda: subprocess.run(grow, check=True))
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_run_is_submitted_even_if_the_spool_cannot_be_written(server):
    spool.folder().write_text("in the way")
    Delivery(None, server.url).deliver([Run.model_validate(make_run(id="kept"))])
    ok(server.api.get("/runs/kept"))


def test_connections_that_postgresql_closed_while_idle_fail_no_request(postgres):
    with opened(postgres.create_database("idle")) as api:
        database = api.app.state.database
        for use in (database.read, database.write):
            postgres.execute(
                "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = 'idle'"
            )
            with use() as connection:
                assert connection.connection.driver_connection.info.transaction_status.name == "INTRANS"
        postgres.execute(
            "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = 'idle'"
        )
        ok(api.post("/runs", json=make_run()))
