"""Odd numbers and text get the same answer on both databases, and never break a page."""

import itertools
import json
import re
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.reliability.furnished import ok, on_both, opened
from tests.support import make_result, make_run, scaled
from warpboard.app.examples import load_examples
from warpboard.app.views.questions import QUESTIONS
from warpboard.limits import MAX_NAME_LENGTH, MAX_SECONDS

LARGEST, SMALLEST = sys.float_info.max, 5e-324
NUMBERS = (0, -0.0, -1, SMALLEST, MAX_SECONDS, LARGEST, -LARGEST, 2**63 - 1, 2**63, 10**400)
NOT_FINITE = (float("nan"), float("inf"), float("-inf"))
# Four bytes a character, in an order that does not compress: the longest key that an index can meet.
LONGEST = "".join(chr(0x20000 + number * 7919 % 40000) for number in range(MAX_NAME_LENGTH))
PAGES = ("/", "/runs", "/history", "/regressions", "/plan", "/devices/manage", "/api/v1/report")


@pytest.fixture(scope="module")
def apis(tmp_path_factory, postgres):
    with on_both(tmp_path_factory.mktemp("odd"), postgres) as both:
        yield both


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    with opened(str(tmp_path_factory.mktemp("examples") / "examples.db")) as api:
        load_examples(api.app.state.database)
        yield api


def alike(apis, method, path, body=None, **params):
    """The one status of both servers."""
    options = {"content": body and json.dumps(body), "headers": {"Content-Type": "application/json"}}
    first, second = (api.request(method, path, params=params or None, **options) for api in apis)
    assert first.status_code == second.status_code < 500, (path, params, first.text, second.text)
    return first.status_code


def check_stored_alike(apis, *runs):
    """Either both refuse the runs, or both give them back unchanged and show them. Leaves nothing stored."""
    stored = [run for run in runs if alike(apis, "POST", "/runs", run) == 201]
    try:
        for run in stored:
            first, second = (ok(api.get(f"/runs/{run['id']}?samples=true")) for api in apis)
            assert first.content == second.content
            assert first.json()["results"][0]["params"] == run["results"][0].get("params", {})
            assert alike(apis, "POST", "/runs", first.json()) == 200
        if stored:
            run, benchmark = stored[-1], stored[-1]["results"][0]["benchmark"]
            own = (f"/runs/{run['id']}", f"/runs/{run['id']}/results/0", f"/compare?new={run['id']}")
            for path in (*PAGES, *own):
                assert alike(apis, "GET", f"http://testserver{path}") == 200
            for path in ("/api/v1/results", "/api/v1/history", *(f"/{name}" for name in QUESTIONS)):
                assert alike(apis, "GET", f"http://testserver{path}", benchmark=benchmark) == 200
    finally:
        for run in stored:
            alike(apis, "DELETE", f"/runs/{run['id']}")
    return len(stored)


def runs_with(number):
    """An ordinary run, then one with the number in each place where a number can be."""

    def run(time=1e-3, n=1, **fields):
        rival = make_result(variant="rival", params={"n": n}, work={"flops": 1e9, "bytes": 1e9})
        other_size = make_result(params={"n": 7}, baseline="rival")
        return make_run(
            make_result(time=time, params={"n": n}, baseline="rival", **fields), rival, other_size
        )

    phases = {name: {"unit": "s", "value": number} for name in ("time", "h2d", "d2h", "total")}
    return [
        run(time=[number] * 3, work={"flops": 1e9, "bytes": 1e9}),
        run(metrics=phases),
        run(metrics={"flops_rate": {"unit": "FLOP/s", "samples": [number, number, 1, number]}}),
        run(n=number, work={"flops": number, "bytes": 1}, check={"error": number}, info={"x": number}),
    ]


@pytest.mark.parametrize("number", NUMBERS, ids=lambda number: str(number)[:24])
def test_extreme_numbers(apis, number):
    runs = runs_with(number)
    for index, run in enumerate(runs):
        run["devices"]["gpu0"]["name"] = f"Card {index}"
    ordinary = runs_with(1.0)[0] | {"devices": runs[0]["devices"]}
    assert check_stored_alike(apis, ordinary, *reversed(runs))


@pytest.mark.parametrize("number", NOT_FINITE)
def test_numbers_that_are_not_finite_are_refused(apis, number):
    assert {alike(apis, "POST", "/runs", run) for run in runs_with(number)} == {422}
    assert alike(apis, "PUT", "/thresholds/copy", {"percent": number}) == 422


def test_negative_times_and_huge_integers_are_refused(apis):
    assert alike(apis, "POST", "/runs", make_run(make_result(time=[1, -1e-9]))) == 422
    assert alike(apis, "POST", "/runs", make_run(make_result(params={"n": 10**400}))) == 422


@settings(max_examples=scaled(2, 200))
@given(st.text(min_size=1))
@example("a\0b")
@example("\ud800")
@example(LONGEST)
@example("%_\\u0000'\"İß\u202e\r\n{0}/../")
@example(" ")
@example("Éa")
def test_any_text(apis, text):
    result = make_result(text, suite=text, variant=text, params={text: text}, conditions={"timer": text})
    devices = {"gpu0": {"name": text, "machine": text, "properties": {"mig": text}}}
    run = make_run(result, devices=devices, tags={text: text}, source={"commit": text, "branch": "main"})
    storable = not re.search("[\0\ud800-\udfff]", text)
    assert check_stored_alike(apis, run) == storable

    run = make_run()
    assert alike(apis, "POST", "/runs", run) == 201
    worker = {"name": text, "device": {"name": text}, "suites": [text], "lease_seconds": 9}
    for method, path, body in (
        ("PUT", f"/runs/{run['id']}/note", {"note": text}),
        ("PUT", f"/runs/{run['id']}/note", {text: text}),
        ("POST", f"/runs/{run['id']}/tags", {"tag": text}),
        ("PUT", f"/runs/{run['id']}/devices/gpu0", {"name": text}),
        ("POST", "/tokens", {"name": text}),
        ("POST", "/workers", worker),
        ("POST", "/jobs", {"suite": text}),
    ):
        assert alike(apis, method, path, body) == 422 or storable
    if storable:
        for query in (text, text.upper(), text.lower()):
            first, second = (api.get("/runs", params={"q": query}).json().get("items", ()) for api in apis)
            assert len(first) == len(second)
    alike(apis, "DELETE", f"/runs/{run['id']}")


ODD = ("9" * 18, "9" * 19, *scaled([], ["", "-1", str(2**31), "nan", "é%", "_".join(["9" * 18] * 2)]))


def test_odd_values_in_every_path_and_query(apis):
    run = make_run(*(make_result(params={"n": n}) for n in (1, 2)))
    usual = {"run_id": run["id"], "new": run["id"], "name": "explore", "position": 0}
    assert alike(apis, "POST", "/runs", run) == 201
    for path, operations in apis[0].app.openapi()["paths"].items():
        parameters = operations.get("get", {}).get("parameters", ())
        for parameter, value in itertools.product(parameters, ODD):
            values = {item["name"]: usual.get(item["name"], 1) for item in parameters if item["required"]}
            values[parameter["name"]] = value
            in_path = {name: values.pop(name) for name in re.findall("{(.*?)}", path)}
            alike(apis, "GET", f"http://testserver{path.format(**in_path)}", **values)
    assert alike(apis, "GET", "/runs", q="a\0") == 422
    alike(apis, "DELETE", f"/runs/{run['id']}")


@pytest.mark.parametrize("question", QUESTIONS)
def test_odd_values_in_every_control_of_a_page(examples, question):
    controls = {control["name"] for control in ok(examples.get(f"/views/{question}")).json()["controls"]}
    for name in sorted(controls | {"suite", "benchmark", "variant", "device", "param.n", "branch", "run"}):
        for value in ("", "9" * 19):
            assert examples.get(f"http://testserver/{question}", params={name: value}).status_code < 500
