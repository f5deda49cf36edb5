import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.app.views.reading import TWO_SIDES, timed, view
from tests.support import make_result, make_run, submit
from warpboard.app.store.ingest import store_run
from warpboard.app.store.latest import set_default_branch
from warpboard.app.store.runs import delete_run
from warpboard.app.views.questions import QUESTIONS
from warpboard.document import Run


def test_a_variant_keeps_its_colour_and_its_rivals_have_others(api):
    submit(api, *(make_result("one", variant=name) for name in "abc"))
    before = view(api, "explore")["colours"]
    submit(api, *(make_result("two", variant=name, suite="other") for name in "cdefghijk"))
    other = view(api, "explore", suite="other")["colours"]
    assert view(api, "explore", suite="default")["colours"] == before
    assert (other["c"], len(set(other.values()))) == (before["c"], 9)


def test_csv_keeps_raw_numbers_and_text_as_text(api):
    submit(
        api,
        timed("=1+1", 1.5e-6, n=-4, kind='@a,"b"\nc')
        | {"metrics": {"+x": {"unit": "", "value": 1}, "time": {"unit": "s", "value": 1.5e-6}}},
    )
    (row,) = csv.DictReader(io.StringIO(api.get("/views/explore?format=csv").text))
    assert (row["variant"], row["param.kind"], row["param.n"]) == ("'=1+1", '\'@a,"b"\nc', "-4")
    assert (float(row["time (s)"]), row["speedup"]) == (1.5e-6, "")
    assert api.get("/views/explore?format=csv&table=nope").status_code == 422


@pytest.mark.parametrize("database_url", ["sqlite", "postgres"], indirect=True)
def test_views_follow_every_change_of_the_database(api, database):
    def shown(**query):
        return [(row["time"], row["device"]) for row in view(api, "explore", table="results", **query)]

    submit(api, make_result(time=1), source={"commit": "a", "branch": "main"})
    assert shown() == [(1, "Test GPU")]
    newer = submit(api, make_result(time=2))
    submit(api, make_result(time=3), source={"commit": "b", "branch": "next"})
    assert (shown(), shown(branch="next")) == ([(2, "Test GPU")], [(3, "Test GPU")])
    assert api.put(f"/runs/{newer}/devices/gpu0", json={"name": "Renamed"}).is_success
    assert sorted(shown()) == [(1, "Test GPU"), (2, "Renamed")]
    api.delete(f"/runs/{newer}")
    assert shown() == [(1, "Test GPU")]
    with database.write() as connection:
        set_default_branch(connection, "next")
    assert shown() == [(3, "Test GPU")]
    assert [item["cases"] for item in api.get("/benchmarks").json()["items"]] == [1]
    assert all(api.get(f"/views/{name}").is_success for name in ("overview", *QUESTIONS))


def test_a_history_labels_a_commit_with_its_own_text(api):
    submit(api, source={"commit": "12345678<b>", "branch": "main"})
    assert '"12345678&lt;b"' in api.get("http://testserver/history").text


def test_a_chosen_run_or_branch_opens_on_a_benchmark_of_its_own(api):
    submit(api, *(make_result("popular", variant=name) for name in "abc"))
    run = submit(api, make_result("rare"), source={"commit": "a", "branch": "next"})
    assert [view(api, "explore", **query)["subject"] for query in ({}, {"run": run}, {"branch": "next"})] == [
        "default / popular",
        "default / rare",
        "default / rare",
    ]


def test_asking_for_what_is_not_there_gives_a_note_and_no_error(api):
    submit(api)
    for field in ("suite", "benchmark", "variant", "device", "branch", "param.n"):
        for name in QUESTIONS:
            found = view(api, name, **{field: "nosuch"})
            assert (found["charts"], bool(found["notes"])) == ([], True), (name, field)


def test_a_view_says_when_it_is_cut_short_and_a_filter_reaches_the_rest(api, monkeypatch):
    monkeypatch.setattr("warpboard.app.views.scope.MOST_POINTS", 5)
    submit(api, *(timed("a", 1, n=n) for n in range(20)))
    assert "only the first 5" in view(api, "explore")["notes"][0]["text"]
    assert all(len(view(api, "explore", table="results", **{"param.n": n})) == 1 for n in range(20))
    submit(api, make_result("small"))
    assert [row["benchmark"] for row in view(api, "devices", table="coverage")] == ["default / small"]


_amounts = st.sampled_from([0, 1, 3, 1e-9, 1e12])


_metric = st.one_of(
    st.fixed_dictionaries({"unit": st.just("s"), "value": _amounts}),
    st.fixed_dictionaries({"unit": st.just("s"), "samples": st.lists(_amounts, min_size=1, max_size=3)}),
)


_result = st.fixed_dictionaries(
    {
        "suite": st.sampled_from(["s", "s", "s", "ceilings"]),
        "benchmark": st.sampled_from(["copy", "copy", "fp32"]),
        "variant": st.sampled_from("ab"),
        "device": st.sampled_from(["gpu0", "gpu0", "gpu1", "cpu"]),
        "status": st.sampled_from(["ok"] * 6 + ["wrong", "skipped"]),
        "params": st.dictionaries(
            st.sampled_from(["n", "m", "threads"]), st.sampled_from([1, 2, 4, 0, -1.5, True, "x"])
        ),
        "metrics": st.fixed_dictionaries({"time": _metric}, optional={"h2d": _metric, "total": _metric})
        | st.just({}),
    },
    optional={
        "work": st.dictionaries(st.sampled_from(["flops", "bytes"]), _amounts),
        "baseline": st.just("a"),
        "ceiling": st.sampled_from(["copy", "fp32"]),
        "check": st.fixed_dictionaries({"error": _amounts}),
        "conditions": st.fixed_dictionaries({"timer": st.sampled_from(["wall", "cupti"])}),
        "lower_precision": st.just(True),
    },
)


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(
    results=st.lists(
        _result,
        min_size=8,
        max_size=30,
        unique_by=lambda r: repr(
            [r["suite"], r["benchmark"], r["variant"], r["device"], sorted(r["params"].items())]
        ),
    ),
    query=st.fixed_dictionaries(
        {},
        optional={
            "suite": st.just("s"),
            "y": st.sampled_from(["time", "baseline", "ceiling", "error-speed"]),
            "x": st.sampled_from(["m", "threads"]),
            "rows": st.just("m"),
            "cover": st.just("suite"),
            "yscale": st.just("log"),
            "match": st.just("same"),
        },
    ),
)
def test_every_page_copes_with_any_shape_of_data(api, database, results, query):
    run = Run.model_validate(make_run(*results, devices=TWO_SIDES | {"gpu1": {"name": "Other"}}))
    store_run(database, run)
    try:
        for path in ("", *QUESTIONS, f"runs/{run.id}", f"runs/{run.id}/results/0"):
            assert api.get(f"http://testserver/{path}", params=query).status_code == 200
    finally:
        with database.write() as connection:
            delete_run(connection, run.id)
