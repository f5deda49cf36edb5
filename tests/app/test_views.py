import csv
import io
import shlex

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import make_result, make_run
from warpboard.app.database import Database
from warpboard.app.examples import example_runs
from warpboard.app.server import create_app
from warpboard.app.store.ingest import store_run
from warpboard.app.store.latest import set_default_branch
from warpboard.app.store.runs import delete_run
from warpboard.app.views.questions import QUESTIONS
from warpboard.document import Run

TWO_SIDES = {"gpu0": {"name": "Test GPU", "kind": "gpu"}, "cpu": {"name": "Test CPU", "kind": "cpu"}}


@pytest.fixture
def database_url(tmp_path, request):
    """Views compute in Python, so only the tests that ask for it run on PostgreSQL too."""
    if getattr(request, "param", "") == "postgres":
        return request.getfixturevalue("postgres").create_database(tmp_path.name[-30:] + "_views")
    return f"sqlite:///{tmp_path}/test.db"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    database = Database(str(tmp_path_factory.mktemp("published") / "test.db"))
    database.migrate()
    for run in example_runs():
        if run.origin.credit.startswith("Published"):
            store_run(database, run, example=True)
    yield TestClient(create_app(database, public=True), "http://testserver/api/v1")
    database.close()


def submit(api, *results, **fields):
    run = make_run(*results, **fields)
    assert api.post("/runs", json=run).status_code == 201
    return run["id"]


def view(api, name, **query):
    answer = api.get(f"/views/{name}", params=query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def lines(chart):
    return {
        trace["name"]: list(zip(trace["x"], trace["y"], strict=True))
        for trace in chart["data"]
        if "name" in trace
    }


def stats(found):
    return {stat["label"]: stat["value"] for stat in found["stats"]}


def timed(variant, time, **params):
    return make_result(time=time, variant=variant, params=params)


def test_the_v100_first_wins_at_the_published_sizes(published):
    rows = view(published, "offload", table="break_even")
    first_wins = {row["benchmark"]: row["with_transfers"] for row in rows}
    assert first_wins == {"sort": 1e5, "sum": 1e5, "max": 1e5, "count_if": 1e7, "transform": 1e7}
    assert all(row["cpu"].startswith("stl on") for row in rows)
    largest = view(published, "offload", benchmark="sort", table="sizes")[-1]
    assert (int(largest["speedup"]), int(largest["speedup_resident"])) == (58, 102)


def test_the_orins_edge_offset_does_not_scale_and_its_stages_total_28_73_ms(published):
    found = view(published, "scaling")
    assert (stats(found)["Does not scale"], stats(found)["Total at the best settings"]) == (
        "edge_offset",
        "28.73 ms",
    )
    morton = found["tables"][0]["rows"][0]
    assert (morton["stage"], morton["best_setting"], morton["saturation"]) == ("morton", 16, 16)
    assert morton["efficiency"] == pytest.approx(6.55 / 0.706 / 16)


def test_the_two_sorts_share_only_a_name(published):
    found = view(published, "devices")
    assert found["charts"] == []
    rows = {row["device"]: row for row in view(published, "devices", table="namesakes")}
    assert rows["Orin"]["differs"] == "n=2,073,600 points=uniform"
    assert (rows["Orin"]["rate"], rows["Tesla V100"]["rate"]) == ("418 Mitems/s", "543 Mitems/s")
    assert shlex.split(rows["Orin"]["command"]) == [
        *("warpboard", "run", "octree", "--benchmark", "sort"),
        *("--param", "n=2073600", "--param", "points=uniform"),
    ]


def test_squares_form_one_axis_and_other_shapes_get_their_own_chart(api):
    shapes = [(64, 64, 64), (128, 128, 128), (256, 256, 256), (64, 999, 7), (5, 64, 256)]
    submit(api, *(timed("a", m / 64, m=m, n=n, k=k) for m, n, k in shapes))
    squares, others = view(api, "explore")["charts"]
    assert (squares["title"], lines(squares)) == ("Time by m = n = k", {"a": [(64, 1), (128, 2), (256, 4)]})
    assert others["layout"]["xaxis"]["ticktext"] == ["5×64×256", "64×999×7"]


def test_runs_with_unrelated_params_get_a_chart_each(api):
    for name in ("rows", "size"):
        submit(api, *(timed("a", n, **{name: n}) for n in (1, 2)))
    assert [chart["title"] for chart in view(api, "explore")["charts"]] == ["Time by rows", "Time by size"]


def test_a_whole_suite_draws_a_line_for_each_benchmark(api):
    submit(
        api,
        *(
            make_result(name, time * n, params={"n": n})
            for name, time in (("old", 2), ("new", 1))
            for n in (1, 2)
        ),
    )
    assert lines(view(api, "explore", cover="suite")["charts"][0]) == {
        "old": [(1, 2), (2, 4)],
        "new": [(1, 1), (2, 2)],
    }


def test_a_setting_is_drawn_at_its_best_unless_it_is_the_axis(api):
    submit(
        api,
        *(timed("a", n * (1 + abs(grid - 2)), n=n, grid_size=grid) for n in (1, 2, 3, 4) for grid in (1, 2)),
    )
    assert lines(view(api, "explore")["charts"][0]) == {"a": [(1, 1), (2, 2), (3, 3), (4, 4)]}
    assert lines(view(api, "explore", x="grid_size", **{"param.n": 3})["charts"][0]) == {
        "a": [(1, 6), (2, 3)]
    }


def test_a_wrong_result_is_marked_and_neither_drawn_nor_ranked(api):
    wrong = timed("fast", 1, n=2) | {"status": "wrong", "message": "off by one"}
    submit(api, timed("fast", 1, n=1), wrong, timed("slow", 2, n=1), timed("slow", 4, n=2))
    found = view(api, "explore")
    drawn = lines(found["charts"][0])
    assert (drawn["fast"], [x for x, _ in drawn["wrong"]]) == ([(1, 1)], [2])
    assert stats(found)["Without a time"] == "1 wrong"
    assert [row["winner"] for row in view(api, "winners", table="cases")] == ["fast", "slow"]


def test_a_share_survives_hiding_its_baseline_and_any_variant_can_be_one(api):
    results = [
        timed(name, time * n, n=n) | {"baseline": "vendor"}
        for name, time in (("vendor", 1), ("mine", 4))
        for n in (1, 2)
    ]
    submit(api, *results)
    assert lines(view(api, "explore", y="baseline", variant="mine")["charts"][0]) == {
        "mine": [(1, 0.25), (2, 0.25)]
    }
    assert lines(view(api, "explore", y="baseline", baseline="mine")["charts"][0])["vendor"] == [
        (1, 4),
        (2, 4),
    ]
    assert {row["speedup"] for row in view(api, "explore", table="results")} == {1, 0.25}
    assert stats(view(api, "explore", variant="mine"))["mine against vendor"] == "0.250×"


def test_the_best_and_the_newest_variant_are_set_against_the_baseline(api):
    for times in ({"vendor": 4, "best": 1, "other": 2}, {"mine": 8}):
        submit(api, *(timed(name, time) | {"baseline": "vendor"} for name, time in times.items()))
    against = {label: value for label, value in stats(view(api, "explore")).items() if "against" in label}
    assert against == {"best against vendor": "4.00×", "mine against vendor": "0.500×"}


def test_conditions_share_no_line_and_no_contest(api):
    for cache, variant, time in (("hot", "a", 1), ("cold", "a", 3), ("cold", "b", 2)):
        submit(api, *(timed(variant, time, n=n) | {"conditions": {"cache": cache}} for n in (1, 2)))
    assert set(lines(view(api, "explore")["charts"][0])) == {
        "a · hot cache",
        "a · cold cache",
        "b · cold cache",
    }
    assert {row["winner"] for row in view(api, "winners", table="cases")} == {"b"}
    assert {row["winner"] for row in view(api, "winners", table="cases", conditions="hot cache")} == {"a"}


def test_the_dispatch_table_bridges_ties_but_no_size_at_which_nothing_worked(api):
    times = {1: (1, 2), 2: (1.01, 1), 3: (1, 2), 4: (2, 1), 6: (2, 1)}
    results = [
        timed(name, time, n=n) for n, pair in times.items() for name, time in zip("ab", pair, strict=True)
    ]
    rough = [timed("rough", 0.1, n=n) | {"lower_precision": True} for n in times]
    submit(api, *results, *rough, timed("b", 1, n=5) | {"status": "wrong"})
    rules = view(api, "winners", table="dispatch")
    assert [(row["from"], row["to"], row["variant"]) for row in rules] == [
        (1, 3, "a"),
        (4, 4, "b"),
        (6, 6, "b"),
    ]
    assert rules[0]["least_lead"] == pytest.approx(1 / 1.01)
    assert [bool(row["tie"]) for row in view(api, "winners", table="cases")] == [
        False,
        True,
        False,
        False,
        False,
    ]
    assert {row["variant"] for row in view(api, "winners", table="dispatch", precision="any")} == {"rough"}


def test_devices_meet_on_shared_cases_by_best_or_same_variant(api):
    submit(api, timed("a", 8, n=1), timed("a", 8, n=2), timed("a", 1, n=3), devices={"gpu0": {"name": "Old"}})
    rough = timed("rough", 0.01, n=1) | {"lower_precision": True}
    submit(
        api,
        timed("a", 4, n=1),
        timed("a", 1, n=2),
        timed("b", 2, n=1),
        rough,
        devices={"gpu0": {"name": "New"}},
    )
    old = next(device["id"] for device in api.get("/devices").json()["items"] if device["name"] == "Old")
    assert stats(view(api, "devices", reference=old))["New"] == f"{(4 * 8) ** 0.5:.2f}× faster"
    assert stats(view(api, "devices", reference=old, match="same"))["New"] == "4.00× faster"
    (coverage,) = view(api, "devices", table="coverage")
    assert (coverage["on Old"], coverage["on New"], coverage["shared"]) == (3, 2, 2)


def on(name, kind="gpu"):
    return {"gpu0": {"name": name, "kind": kind}}


def stages(variant, resource, seconds, amounts=(1, 2, 4), **params):
    """Two stages whose times halve with each doubling."""
    return [
        make_result(name, seconds * share / amount, suite="octree", variant=variant)
        | {"params": {"n": 8} | params | {resource: amount}}
        for name, share in (("morton", 1), ("edge_count", 3))
        for amount in amounts
    ]


@pytest.fixture
def three_sweeps(api):
    submit(api, *stages("cuda", "grid_size", 8, (1, 2, 4, 8)), devices=on("Big"))
    submit(api, *stages("cuda", "grid_size", 16), devices=on("Small"))
    submit(api, *stages("cpu", "threads", 40), devices=on("Host", "cpu"))


def test_sweeps_of_one_problem_stand_side_by_side_at_each_setting(api, three_sweeps):
    labels = ["cuda on Big · by grid_size", "cuda on Small · by grid_size", "cpu on Host · by threads"]
    morton = view(api, "scaling")["charts"][3]
    assert (morton["title"], list(lines(morton))) == ("morton", labels)
    assert lines(morton)[labels[2]] == [(1, 40), (2, 20), (4, 10)]
    best = view(api, "scaling", table="best")
    assert [[row[key] for key in ("stage", *labels)] for row in best] == [
        ["morton", 1, 4, 10],
        ["edge_count", 3, 12, 30],
    ]
    times = view(api, "scaling", table="times", beside=labels[1])
    assert [[row.get(key) for key in ("setting", *labels)] for row in times[2:4]] == [
        [4, 2, 4, None],
        [8, 1, None, None],
    ]


def test_the_whole_build_is_no_stage_of_the_total(api):
    whole = [
        make_result("build", 16 / n, suite="octree", variant="cpu", params={"n": 8, "threads": n})
        for n in (1, 4)
    ]
    submit(api, *stages("cpu", "threads", 4), *whole)
    totals = {row["sweep"].partition(" on ")[0]: row["total"] for row in view(api, "scaling", table="sweeps")}
    assert totals == {"cpu": 4, "build cpu": 4}


def test_the_same_params_with_other_work_are_compared_by_rate_and_never_ranked_by_time(api):
    for name, blocks, size in (("Big", 8, 4), ("Small", 2, 1)):
        own = timed("fma", 2) | {"work": {"flops": blocks}}
        submit(api, own, timed("library", size, n=size) | {"work": {"flops": 100 * size}}, devices=on(name))
    assert stats(view(api, "devices"))["Small"] == "4.00× slower"
    assert {row["runner_up"] for row in view(api, "winners", table="cases")} == {None}


def test_a_sweep_of_another_problem_stays_apart_with_the_command_that_meets_it(api):
    submit(api, *stages("cuda", "grid_size", 8, (1, 2, 4, 8)), devices=on("Big"))
    submit(api, *stages("cuda", "grid_size", 8, n=99), devices=on("Small"))
    found = view(api, "scaling")
    assert [table["name"] for table in found["tables"]] == ["stages", "sweeps"]
    assert found["notes"][0]["command"] == "warpboard run octree --param n=99"


def test_devices_meet_stage_by_stage_at_their_best_or_at_equal_settings(api, three_sweeps):
    assert "Host" not in stats(view(api, "devices"))
    found = view(api, "devices", suite="octree")
    assert [chart["title"] for chart in found["charts"][1:]] == ["morton", "edge_count"]
    assert stats(found) == {"Big": "reference", "Small": "4.00× slower", "Host": "10.0× slower"}
    equal = view(api, "devices", suite="octree", match="exact")
    assert stats(equal)["Small"] == "2.00× slower"
    assert lines(equal["charts"][1])["Small (cuda)"] == [(1, 16), (2, 8), (4, 4)]


def test_many_skips_without_conditions_hide_no_measurement(api):
    skipped = [timed("a", 1, n=n) | {"status": "skipped"} for n in (2, 3, 4)]
    for name, time in (("Old", 2), ("New", 1)):
        measured = [timed(variant, time, n=1) | {"conditions": {"cache": "cold"}} for variant in "ab"]
        submit(api, *measured, *skipped, devices=on(name))
    assert stats(view(api, "devices"))["New"] == "2.00× faster"
    found = view(api, "winners")
    assert (len(found["tables"][1]["rows"]), stats(found)["Without a time"]) == (1, "3 skipped")
    assert "a · Old" in lines(view(api, "explore")["charts"][0])


def test_examples_are_named_so_and_stand_back_beside_the_users_results(api, database):
    sizes = [timed("a", n, n=n) for n in (1, 2)]
    store_run(database, Run.model_validate(make_run(*sizes, devices=on("Theirs"))), example=True)
    submit(api, *sizes, devices=on("Mine"))
    traces = view(api, "explore")["charts"][0]["data"]
    assert {trace["name"]: trace.get("opacity", 1) for trace in traces} == {
        "a · Mine": 1,
        "a · Theirs (example)": 0.4,
    }


def test_the_users_own_device_is_the_reference_before_an_example(api, database):
    for name in ("Example A", "Example B"):
        run = make_run(*(timed("a", 1, n=n) for n in range(5)), devices=on(name))
        store_run(database, Run.model_validate(run), example=True)
    for name, time in (("Old", 2), ("New", 1)):
        submit(api, make_result("mine", time), devices=on(name))
    assert stats(view(api, "devices"))["New"] == "2.00× faster"


def test_devices_beyond_the_limit_are_offered_and_can_be_chosen(api, monkeypatch):
    monkeypatch.setattr("warpboard.app.views.devices.MOST_DEVICES", 2)
    for count, name in enumerate("CBA", 1):
        submit(api, *(timed("a", count, n=n) for n in range(count)), devices=on(name))
    found = view(api, "devices")
    (control,) = (control for control in found["controls"] if control["name"] == "device")
    assert (list(stats(found)), list(control["options"].values())) == (["A", "B"], ["A", "B", "C"])
    assert stats(view(api, "devices", device=["A", "C"]))["C"] == "3.00× faster"


def test_a_far_slower_device_gets_a_logarithmic_axis(api):
    scales = []
    for name, time in (("A", 1), ("B", 5), ("C", 20)):
        submit(api, *(timed("a", time, n=n) for n in (1, 2)), devices=on(name))
        scales.append(view(api, "explore")["charts"][0]["layout"]["yaxis"]["type"])
    assert scales == ["linear", "linear", "log"]


def test_close_ceilings_share_a_caption(api):
    for name, rate in (("A", 100), ("B", 97), ("C", 60)):
        kernels = [timed("a", 1, n=n) | {"work": {"flops": 30 * n}, "ceiling": "fp32"} for n in (1, 2)]
        submit(
            api, make_result("fp32", 1, suite="ceilings", work={"flops": rate}), *kernels, devices=on(name)
        )
    shapes = view(api, "explore", suite="default")["charts"][0]["layout"]["shapes"]
    assert [shape["label"]["text"] for shape in shapes] == ["fp32 ceiling, A, B", "", "fp32 ceiling, C"]


def test_offload_is_against_the_cpu_of_the_same_run(api):
    gpu = timed("gpu", 1, n=1)
    gpu["metrics"] |= {"h2d": {"unit": "s", "value": 2}, "d2h": {"unit": "s", "value": 1}}
    submit(
        api,
        gpu,
        *(timed(name, time, n=1) | {"device": "cpu"} for name, time in (("host", 8), ("slow", 9))),
        devices=TWO_SIDES,
    )
    submit(api, timed("host", 100, n=1) | {"device": "cpu"}, devices=TWO_SIDES)
    (row,) = view(api, "offload", table="sizes")
    assert (row["cpu"], row["speedup"], row["speedup_execution"]) == (8, 2, 8)


def test_the_roofline_uses_the_devices_own_ceilings(api):
    kernel = make_result(time=1, work={"flops": 50, "bytes": 25}, ceiling="fp32")
    submit(api, kernel)
    assert view(api, "roofline")["notes"][0]["command"] == "warpboard run ceilings"
    for name, scale in (("Test GPU", 1), ("Other GPU", 7)):
        roofs = {"fp32": {"flops": 200 * scale}, "copy": {"bytes": 40 * scale}, "h2d": {"bytes": 999}}
        results = [make_result(roof, 1, suite="ceilings", work=work) for roof, work in roofs.items()]
        submit(api, *results, devices={"gpu0": {"name": name, "kind": "gpu"}})
    (row,) = view(api, "roofline", device="Test GPU", table="results")
    assert (row["intensity"], row["ceiling_share"], row["bound"]) == (2, 0.25, "memory")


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
