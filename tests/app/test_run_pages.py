import csv
import io
import re

from tests.support import make_result, submit


def found(api, words):
    return {run["id"] for run in api.get("/runs", params={"q": words}).json()["items"]}


def test_every_word_of_a_search_must_occur(api):
    source = {"commit": "9fceb02", "branch": "fix_tails"}
    submit(api, make_result("hgemm", suite="gemm"), id="one", source=source, tags={"pr": 12, "os": "Linux"})
    submit(api, make_result(status="failed"), id="two", host="node-7", devices={"gpu0": {"name": "Orin"}})
    api.put("/runs/two/note", json={"note": "Fan at 100%"})
    api.post("/runs/two/tags", json={"tag": "cooling = é"})
    for words in ("hgemm", "GEMM", "9fce", "fix_t", "pr=12", "os=linux", "one test", "_"):
        assert found(api, words) == {"one"}, words
    for words in ("node-7", "orin failed", "fan", "%", "cooling=é"):
        assert found(api, words) == {"two"}, words
    assert found(api, "hgemm orin") == found(api, "format") == set()
    assert api.get("/runs", params={"q": "word " * 21}).status_code == 422


def test_notes_and_tags_lie_over_an_unchanged_document(api):
    submit(api, id="one", tags={"own": "kept"})
    document = api.get("/runs/one").json()
    for tag in ("a/b=1", "a/b=2=3", "plain", "gone"):
        assert api.post("/runs/one/tags", json={"tag": tag}).status_code == 204
    for name in ("gone", "own"):
        api.delete("/runs/one/tags", params={"name": name})
    api.put("/runs/one/note", json={"note": "first"})
    api.put("/runs/one/note", json={"note": "=second"})
    (run,) = api.get("/runs").json()["items"]
    assert (run["tags"], run["added_tags"]) == ({"own": "kept"}, {"a/b": "2=3", "plain": ""})
    assert next(csv.DictReader(io.StringIO(api.get("/runs?format=csv").text)))["note"] == "'=second"
    assert api.post("/runs", json=document).status_code == 200
    assert api.post("/runs/one/tags", json={"tag": " =x"}).status_code == 422
    assert api.put("/runs/none/note", json={"note": "x"}).status_code == 404
    assert api.delete("/runs/one").status_code == 204


def test_a_result_has_its_samples_and_its_runs_baseline(api):
    vendor = make_result(time=6, variant="vendor", baseline="vendor")
    submit(api, vendor, make_result(time=[1, 2, 4], variant="mine", baseline="vendor"), id="one")
    submit(api, vendor | make_result(time=60))
    result = api.get("/runs/one/results/1").json()["result"]
    assert (result["speedup"], result["metrics"]["time"]["samples"]) == (3, [1, 2, 4])
    assert api.get("/runs/one/results/1?format=csv").text.split()[1:] == [
        "time,1,1.0,s",
        "time,2,2.0,s",
        "time,3,4.0,s",
    ]
    assert [api.get(f"/runs/one/results/{n}").status_code for n in (2, -1, 10**30)] == [404] * 3


def test_a_huge_run_comes_in_parts_and_exports_whole(api, monkeypatch):
    monkeypatch.setattr("warpboard.app.views.runs.MOST_RESULTS", 4)
    results = [make_result(params={"n": n}, status="failed" if n == 9 else "ok") for n in range(10)]
    submit(api, *results, id="one")

    def sizes(**query):
        return [row["param.n"] for row in api.get("/runs/one/results", params=query).json()["table"]["rows"]]

    assert (sizes(), sizes(**{"from": 8}), sizes(status="failed")) == ([0, 1, 2, 3], [8, 9], [9])
    assert len(api.get("/runs/one/results?format=csv").text.splitlines()) == 11


def test_a_runs_page_leads_with_its_largest_benchmark_and_sorts_all_its_rows(api):
    submit(
        api, make_result("small"), *(make_result("large", n, params={"n": n}) for n in range(1, 61)), id="one"
    )
    assert api.get("/runs/one/results").json()["chart"]["title"] == "default / large"
    page = api.get("http://testserver/runs/one?sort.results=-time").text
    assert re.search(r'href="/runs/one/results/(\d+)"', page)[1] == "60"
