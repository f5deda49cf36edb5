import pytest

from tests.app.views.reading import lines, stats, timed, view
from tests.support import make_result, submit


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
