"""Past a limit the refusal is clear and cheap. Below it, cost grows in step with size."""

import cProfile
import gzip
import json
import pstats
import resource
import tracemalloc
from contextlib import contextmanager

import psutil
import pytest

from benchmarks.stopwatch import peak_memory, reset_peak_memory
from tests.importers.samples import nvbench, nvbench_state
from tests.reliability.furnished import ok
from tests.support import ROOT, Server, make_result, make_run
from warpboard import limits, spool
from warpboard.app.store.ingest import store_run
from warpboard.app.store.runs import run_document
from warpboard.client import Client
from warpboard.document import parse_run

MIB = 2**20
CPU_SECONDS = 30


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """These refusals come before any database is asked, so one is enough."""
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@contextmanager
def capped(server, mebibytes):
    """The server is killed if it works for long, and its memory may not grow by more than this."""
    process = psutil.Process(server.process.pid)
    process.rlimit(resource.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + CPU_SECONDS, -1))
    reset_peak_memory(process.pid)
    before = process.memory_info().rss
    yield
    assert peak_memory(process.pid) - before < mebibytes * MIB
    ok(server.api.get("/runs"))


def refusal(answer, status):
    assert answer.status_code == status, answer.text[:300]
    assert len(answer.content) < 50_000
    return answer.text


def spaces(mebibytes):
    """Sent in chunks, with no length declared."""
    return (b" " * MIB for _ in range(mebibytes))


def run_with(**results):
    return json.dumps(make_run(make_result(**results))).encode()


def spliced(text):
    return run_with(info="HERE").replace(b'"HERE"', text)


def test_a_body_past_its_limit(server):
    with capped(server, 200):
        assert "128 MiB" in refusal(server.api.post("/runs", content=spaces(140)), 413)
    with capped(server, 20):
        assert "1 MiB" in refusal(server.api.post("/tokens", content=spaces(60)), 413)
        for path in ("/tokens", "/runs", "/imports"):
            stranger = server.api.post(path, content=spaces(60), headers={"Authorization": ""})
            assert stranger.status_code in (401, 413)


def test_the_spool_sets_a_run_that_is_too_large_aside(server, tmp_path, monkeypatch):
    monkeypatch.setenv("WARPBOARD_TOKEN", server.token)
    with (tmp_path / "large.json").open("wb") as file:
        file.truncate(limits.MAX_BODY_BYTES + 1)
    with capped(server, 20), pytest.raises(spool.RefusedRun, match="128 MiB"):
        spool.send(Client(server.url), tmp_path / "large.json")


def test_a_compressed_body(server):
    def post(content, encoding="gzip"):
        return server.api.post("/runs", content=content, headers={"Content-Encoding": encoding})

    assert post(gzip.compress(run_with())).status_code == 201
    assert "gzip" in refusal(post(gzip.compress(run_with())[:-9]), 422)
    assert "gzip" in refusal(post(run_with(), "br"), 415)
    four_gibibytes = gzip.compress(b" " * 16 * MIB) * 256
    with capped(server, 300):
        assert "128 MiB" in refusal(post(four_gibibytes), 413)
        assert "128 MiB" in refusal(server.api.post("/imports", content=four_gibibytes), 422)


@pytest.mark.parametrize("path", ["/runs", "/compare", "/imports"])
def test_too_many_values_and_deep_nesting(server, path):
    with capped(server, 200):
        many = spliced(b"[" + b"{}," * (limits.MAX_VALUES // 2) + b"0]")
        assert "10,000,000 values" in refusal(server.api.post(path, content=many), 422)
        deep = spliced(b"[" * 100_000 + b"]" * 100_000)
        text = refusal(server.api.post(path, content=deep), 422)
        assert "recursion limit" in text or "nested too deeply" in text
        small_route = server.api.post("/tokens", content=deep, headers={"Content-Type": "application/json"})
        assert small_route.status_code in (400, 422)


def too_many(count, value=1):
    return {f"k{number}": value for number in range(count + 1)}


PAST_LIMITS = {
    "200000 items": lambda: make_run(*[{"benchmark": "b", "device": "gpu0"}] * (limits.MAX_RESULTS + 1)),
    "1000000 items": lambda: make_run(make_result(time=[1] * (limits.MAX_SAMPLES + 1))),
    "64 items": lambda: make_run(make_result(params=too_many(limits.MAX_PARAMS))),
    "256 items": lambda: make_run(devices=too_many(limits.MAX_DEVICES, {"name": "card"})),
    "512 characters": lambda: make_run(make_result("b" * (limits.MAX_NAME_LENGTH + 1))),
    "16384 characters": lambda: make_run(make_result(message="m" * 10 * MIB)),
    "unknown or not valid": lambda: make_run(**too_many(50_000)),
    "at most 256 fields": lambda: make_run(**too_many(200_000, {})),
    "valid number": lambda: make_run(make_result(time=[""] * limits.MAX_SAMPLES)),
    "Extra inputs": lambda: make_run(**{"k" * MIB: 1}),
    "Field required": lambda: make_run(*[{}] * limits.MAX_RESULTS),
}


@pytest.mark.parametrize("message", PAST_LIMITS)
def test_a_document_past_a_limit_or_wrong_throughout(server, message):
    with capped(server, 600):
        assert message in refusal(server.api.post("/runs", json=PAST_LIMITS[message]()), 422)


def test_one_file_of_samples_cannot_be_named_without_end(server):
    where = [{"name": "filename", "value": "0.bin"}, {"name": "size", "value": str(limits.MAX_SAMPLES)}]
    states = [
        nvbench_state(n, 9, {"tag": "nv/json/bin:nv/cold/sample_times", "data": where}) for n in range(40)
    ]
    files = {"file": ("r.json", nvbench(*states)), "samples": ("0.bin", bytes(4 * limits.MAX_SAMPLES))}
    with capped(server, 600):
        assert "10,000,000 values" in refusal(server.api.post("/imports", files=files), 422)


def test_a_page_past_its_limit(server):
    for path in ("/runs", "/results", "/history", "/devices", "/jobs"):
        ok(server.api.get(path, params={"limit": limits.MAX_PAGE_SIZE}))
        assert "10000" in refusal(server.api.get(path, params={"limit": limits.MAX_PAGE_SIZE + 1}), 422)


def test_marks_inside_the_text_of_a_large_document_count_for_nothing():
    messages = [":" * 300, '\\":{' * 300, '"' + ":" * 300 + "\\", "{" * 9 + "}" * 9, ""] * 2000
    run = make_run(*(make_result(params={"n": n}, message=text) for n, text in enumerate(messages)))
    assert [result.message for result in parse_run(json.dumps(run)).results] == messages


def test_a_document_at_its_limits_is_stored(api):
    name, text = "n" * limits.MAX_NAME_LENGTH, "t" * limits.MAX_TEXT_LENGTH
    params, samples = too_many(limits.MAX_PARAMS - 1), [1.0] * limits.MAX_SAMPLES
    devices = too_many(limits.MAX_DEVICES - 1, {"name": name})
    run = make_run(make_result(name, samples, params=params, message=text, device="k0"), devices=devices)
    ok(api.post("/runs", json=run))
    (stored,) = api.get(f"/runs/{run['id']}?samples=true").json()["results"]
    assert (stored["params"], stored["metrics"]["time"]["samples"]) == (params, samples)


SHAPES = {
    "results": lambda size: [make_result(time=[1.0, 2.0], params={"n": n, "of": size}) for n in range(size)],
    "samples": lambda size: [make_result(time=[1 / (n + 1) for n in range(100 * size)])],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_ten_times_the_size_costs_ten_times_the_calls_and_memory(database, shape):
    """Calls stand in for time, which benchmarks/limits.py measures."""

    def cost(size):
        text, profile = json.dumps(make_run(*SHAPES[shape](size))), cProfile.Profile()
        tracemalloc.start()
        with profile:
            store_run(database, run := parse_run(text))
            with database.read() as connection:
                run_document(connection, run.id, samples=True)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return pstats.Stats(profile).total_calls, peak

    cost(1)
    for usual, tenfold in zip(cost(200), cost(2000), strict=True):
        assert tenfold < 13 * usual


def test_the_docs_state_every_limit():
    page = (ROOT / "docs" / "reliability.md").read_text(encoding="utf-8")
    for name in (name for name in vars(limits) if name.startswith("MAX_")):
        value = getattr(limits, name)
        stated = f"{value // MIB} MiB" if "BYTES" in name else f"{value:,}"
        assert (f"{value:g}" if isinstance(value, float) else stated) in page, name
