import pytest

from tests.app.views.reading import lines, on, stats, timed, view
from tests.support import make_result, make_run, submit
from warpboard.app.store.ingest import store_run
from warpboard.document import Run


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
