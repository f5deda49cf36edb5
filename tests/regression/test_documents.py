"""Comparisons of files: the inputs that trip other tools, known answers, and recorded noise."""

import json
from itertools import count

import pytest

from tests.regression.histories import Recorder, changed
from tests.support import make_result, make_run
from warpboard.document import parse_run
from warpboard.importers import import_file
from warpboard.regression.cases import to_json
from warpboard.regression.documents import compare_documents
from warpboard.regression.report import format_change, to_markdown


def compared(base, new, **thresholds):
    base = base if isinstance(base, list) else [base]
    return compare_documents(
        [parse_run(json.dumps(run)) for run in base], [parse_run(json.dumps(new))], thresholds
    )


@pytest.fixture
def files(tmp_path):
    """Compares two texts as files."""
    numbers = count()

    def read(text):
        path = tmp_path / str(next(numbers))
        path.write_text(text)
        return import_file(path)

    return lambda base, new: compare_documents(read(base), read(new), {})


def gbench(*rows):
    benchmarks = [
        {
            "name": name,
            "run_type": "iteration",
            "iterations": 9,
            "real_time": time,
            "cpu_time": time,
            "time_unit": unit,
        }
        for name, time, unit in rows
    ]
    return json.dumps({"context": {"num_cpus": 2}, "benchmarks": benchmarks})


@pytest.mark.parametrize(
    ("base", "new", "ratio"),
    [
        ([(1.01, "ms")], [(990, "us")], 1 - 0.0198),
        ([(1.5, "ns")], [(2.1, "ns")], 1.4),
        ([(10, "ms")] * 3, [(10, "ms"), (20, "ms"), (20, "ms")], 2),
    ],
)
def test_the_ratio_is_of_unrounded_medians_in_one_unit(files, base, new, ratio):
    comparison = files(*(gbench(*(("k", *row) for row in side)) for side in (base, new)))
    (case,) = comparison["cases"]
    assert case["ratio"] == pytest.approx(ratio, abs=1e-5)
    assert comparison["geomean"] == pytest.approx(ratio, abs=1e-5)
    assert case["interval"][0] < ratio < case["interval"][1]


def test_a_partial_run_is_compared_and_the_rest_is_missing(files):
    comparison = files(gbench(("a", 1, "ms"), ("b", 1, "ms")), gbench(("a", 1, "ms")))
    assert [(case["benchmark"], case["verdict"]) for case in comparison["cases"]] == [("a", "same")]
    assert [case["benchmark"] for case in comparison["missing"]] == ["b"]


def test_a_base_time_of_zero_has_no_ratio(files):
    comparison = files(gbench(("a", 0, "ms"), ("b", 1, "ms")), gbench(("a", 1, "ms"), ("b", 2, "ms")))
    zero = comparison["cases"][1]
    assert (zero["ratio"], zero["verdict"], zero["reason"]) == (
        None,
        "unsure",
        "no ratio: the base time is 0",
    )
    assert comparison["geomean"] == pytest.approx(2)


def test_a_rate_that_doubles_is_faster(files):
    (case,) = files("name,GFLOP/s\nk,100\n", "name,GFLOP/s\nk,200\n")["cases"]
    assert (case["ratio"], case["verdict"]) == (pytest.approx(0.5), "faster")


def test_an_unknown_unit_is_neither_better_nor_worse(files):
    comparison = files("name,score (widgets)\nk,100\n", "name,score (widgets)\nk,200\n")
    (case,) = comparison["cases"]
    assert (case["ratio"], case["verdict"], comparison["geomean"]) == (pytest.approx(2), "unsure", None)
    assert "neither better nor worse" in case["reason"]


def test_devices_match_by_model_whatever_their_number():
    def run(**times):
        devices = {label: {"name": name} for label, (name, _) in times.items()}
        return make_run(
            *(make_result(time=time, device=label) for label, (_, time) in times.items()), devices=devices
        )

    comparison = compared(
        run(gpu4=("NVIDIA H100", 1.0), gpu0=("V100", 5.0)), run(gpu0=("H100", 1.0), gpu1=("V100", 5.0))
    )
    assert [case["ratio"] for case in comparison["cases"]] == [1, 1]
    across = compared(run(gpu0=("V100", 5.0)), run(gpu0=("H100", 1.0)))
    assert across["environment"] == [{"name": "device", "base": "V100", "new": "H100"}]


def test_without_history_the_floor_and_the_samples_decide():
    def verdict(base, new, **thresholds):
        return compared(make_run(make_result(time=base)), make_run(make_result(time=new)), **thresholds)[
            "cases"
        ][0]["verdict"]

    assert [verdict(1.0, new) for new in (1.005, 1.05, 1.1, 0.9)] == ["same", "unsure", "slower", "faster"]
    assert verdict([0.7, 1.0, 1.3], [0.9, 1.2, 1.5]) == verdict([0.7, 1.0, 1.3], [0.7, 1.0, 1.3]) == "unsure"
    assert (verdict(1.0, 1.05, copy=2), verdict(1.0, 1.1, copy=20)) == ("slower", "same")


def test_a_file_of_many_runs_is_a_history():
    lab = Recorder()
    history = [lab.make() for _ in range(12)]
    assert changed(compared(history, lab.make({3: 1.03}))) == {3: "slower"}


def test_cases_are_the_same_however_they_are_taken():
    base, new = (
        make_run(*(make_result(time=1 + step * (n < 5), params={"n": n}) for n in range(300)))
        for step in (0, 1)
    )
    comparison = compared(base, new)
    cases, whole = comparison["cases"], list(comparison["cases"])
    assert [case["params"]["n"] for case in whole] == list(range(300))
    for index in (0, 5, -1, slice(3, 9), slice(290, 999), slice(9, 3), slice(None, None, -7)):
        assert cases[index] == whole[index]
    assert json.loads(to_json(comparison)) == json.loads(json.dumps(comparison, default=list))


def test_a_change_too_small_to_show_has_no_sign():
    assert list(map(format_change, (0.99999, 1, 1.00001, 0.9999))) == ["0.00%"] * 3 + ["-0.01%"]


def test_a_library_that_one_run_did_not_load_is_no_difference():
    base, new = (
        make_run(make_result(), environment=facts) for facts in ({"cuda": "12", "numba": "1"}, {"cuda": "13"})
    )
    assert compared(base, new)["environment"] == [{"name": "cuda", "base": "12", "new": "13"}]


def test_markdown_stays_short_and_names_stay_text():
    name = "a|b `c` @team <b>\n# x"
    base, new = (
        make_run(*(make_result(name, time, params={"n": n}) for n in range(500))) for time in (1.0, 2.0)
    )
    lines = to_markdown(compared(base, new)).splitlines()
    assert (lines[0], lines[-1]) == ("### Failed: 500 slower", "And 485 more.")
    assert lines[6].startswith(r"| `` a\|b `c` @team <b> # x n=0 `` | 1.00 s | 2.00 s | +100.0% |")


def test_the_known_answers_of_google_benchmarks_own_pair(corpus):
    inputs = corpus / "inputs"
    (known,) = (
        entry
        for entry in json.loads((inputs / "expected.json").read_text())
        if "gbench-test1_run2" in entry["file"]
    )
    sides = (import_file(inputs / name) for name in (known["compare"]["baseline"], known["file"]))
    changes = {case["benchmark"]: case["ratio"] - 1 for case in compare_documents(*sides, {})["cases"]}
    assert changes.pop("BM_DifferentTimeUnit") == pytest.approx(-0.999999999, abs=1e-12)
    assert changes == pytest.approx(known["compare"]["real_time_change"], abs=1e-4)
