import math

import pytest
from pytest import approx

from tests.importers.samples import CONSOLE_HEADER, CSV_HEADER, SAMPLES, gbench, imported, results, value
from warpboard.errors import InputError


def test_units_are_converted_and_nothing_is_rounded():
    found = results(
        gbench(("a", 1.01, "ms"), ("b", 990, "us"), ("c", 1.5, "ns"), ("d", 2.1, "ns"), ("e", 0, "s"))
    )
    assert [value(result) for result in found] == approx(
        [1.01e-3, 990e-6, 1.5e-9, 2.1e-9, 0], rel=1e-12, abs=0
    )


def test_repetitions_are_the_samples_of_one_case():
    small, large = results(gbench(("copy/8", 1, "us"), ("copy/64", 9, "us"), ("copy/8", 3, "us")))
    assert (small.benchmark, small.params, large.params) == ("copy", {"arg0": 8}, {"arg0": 64})
    assert (small.metrics["time"].samples, value(small)) == ([1e-6, 3e-6], approx(2e-6))


def test_a_failed_repetition_is_reported_and_not_timed():
    error = {"error_occurred": True, "error_message": "out of memory"}
    (result,) = results(gbench(("k", 0, "ms", error), ("k", 10, "ms"), ("k", 12, "ms")))
    assert (result.status, value(result)) == ("ok", approx(0.011))
    assert result.message == result.flags["failed-repetitions"] == "1 of 3 repetitions failed: out of memory"


def test_complexity_rows_are_not_cases():
    fits = "k_BigO   2.50 N   2.40 N\nk_RMS   3 %   3 %\n"
    assert len(results(f"{CONSOLE_HEADER}k/8  1 ns  1 ns  5\n{fits}")) == 1
    assert (
        len(
            results(
                f'{CSV_HEADER}\n"k/8",5,1,1,ns,,,,,\n"k_BigO",,2.5,2.4,N,,,,,\n"k_RMS",,0.03,0.03,,,,,,\n'
            )
        )
        == 1
    )
    assert len(results(gbench(("k/8", 1, "ns"), ("k_BigO", 2, "ns"), ("k_RMS", 3, "ns")))) == 1


def test_aggregates_give_way_to_repetitions_but_a_benchmark_may_be_called_mean():
    statistics = [("k_mean", 5, "ms"), ("k_median", 4, "ms"), ("k_stddev", 1, "ms"), ("k_max", 9, "ms")]
    other = ("reduce_mean", 7, "ms")
    assert [(r.benchmark, value(r)) for r in results(gbench(*statistics, other))] == [
        ("k", 4e-3),
        ("reduce_mean", 7e-3),
    ]
    assert [value(result) for result in results(gbench(("k", 2, "ms"), *statistics))] == [2e-3]


@pytest.mark.parametrize("rate", ["bytes_per_second=3.8147G/s", "bytes_per_second=3.8147Gi/s", "3.8147GB/s"])
def test_the_byte_rate_is_always_binary_and_other_counters_are_not(rate):
    (result,) = results(f"{CONSOLE_HEADER}k  1 us  1 us  5 bytes=4.096k {rate} share=250m my label\n")
    assert [value(result, name) for name in ("bytes", "bytes_rate", "share")] == approx(
        [4096, 4.096e9, 0.25], rel=1e-5
    )
    assert result.info == {"label": "my label"}


def test_tabular_counters_keep_names_with_spaces():
    text = "Benchmark Time CPU Iterations     hits  miss rate\nk  1 us  1 us  5       2k       0.25 cold\n"
    (result,) = results(text)
    assert (value(result, "hits"), value(result, "miss rate"), result.info) == (2000, 0.25, {"label": "cold"})


def test_names_become_typed_params():
    name = "sort<int, long>/in.bin/n:8/iterations:20"
    for text in (gbench((name, 1, "ms")), f"{CONSOLE_HEADER}{name}   1 ms   1 ms   20\n"):
        (result,) = results(text)
        assert (result.benchmark, result.variant, result.params) == ("sort<int, long>", "in.bin", {"n": 8})
        assert result.original_name == name


@pytest.mark.parametrize("names", [("k/real_time", "k"), ("k/min_time:1", "k/min_time:2"), ("k/1", "k/1.0")])
def test_different_names_are_never_one_case(names):
    assert [value(result) for result in results(gbench((names[0], 1, "s"), (names[1], 2, "s")))] == [1, 2]


def test_tables_of_several_devices_or_executables_are_separate_runs():
    table = f"{CONSOLE_HEADER}k  1 ms  1 ms  5\n"
    runs = imported(f"Device name: A1\n{table}Device name: B2\n{table}{table}").runs
    assert [run.devices["gpu0"].name for run in runs] == ["A1", "B2", "B2"]
    assert len({run.id for run in runs}) == 3
    assert len(imported(gbench(("k", 1, "s")) + "\n" + gbench(("k", 2, "s"))).runs) == 2


@pytest.mark.parametrize("spelling", ["NaN", "Infinity", "-Infinity", "-nan", "inf"])
def test_a_counter_that_is_not_finite_has_no_value(spelling):
    (result,) = results(gbench(("k", 1, "s", {"odd": math.nan, "fine": 2})).replace("NaN", spelling))
    assert result.metrics.keys() == {"time", "cpu_time", "fine"}


def test_errors_and_skips_keep_their_messages():
    console = f"{CONSOLE_HEADER}a ERROR OCCURRED: 'no memory'\nb SKIPPED: 'no card'\n"
    csv = f'{CSV_HEADER},"hits"\n"a",,,,,,,,true,"no memory"\n"b",,,,,,,,false,"no card"\n'
    error, skip = (
        {"error_occurred": True, "error_message": "no memory"},
        {"skipped": True, "skip_message": "no card"},
    )
    for text in (console, csv, gbench(("a", 0, "ns", error), ("b", 0, "ns", skip))):
        assert [(r.status, r.message, r.metrics) for r in results(text)] == [
            ("failed", "no memory", {}),
            ("skipped", "no card", {}),
        ]


def test_the_first_console_layout_has_its_unit_in_the_header():
    (result,) = results(
        "Benchmark   Time(ns)    CPU(ns) Iterations\n-----\nk/8   120   110   500  2k items/s\n"
    )
    assert (value(result), value(result, "items_rate")) == (120e-9, 2048)


def test_the_context_gives_the_date_host_and_device():
    (run,) = imported(
        gbench(("k", 1, "s"), date="2026-01-02T03:04:05+01:00", host_name="n7", gpu_name="A1")
    ).runs
    assert (run.started_at.isoformat(), run.host, run.devices["gpu0"].name) == (
        "2026-01-02T02:04:05+00:00",
        "n7",
        "A1",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLES["gbench-json"][:-9], r"line \d+, column \d+: the file is cut off"),
        (
            '{"benchmarks": [\n{"iterations":1,234,567}]}',
            "line 2, column 17: a number has a thousands separator",
        ),
        ('{"context": {\n"executable": "C:\\gpu.exe"}}', "line 2, column 18: a backslash"),
        (f"{CONSOLE_HEADER}a 1 ms 1 ms 5\nb/8  2.5 ms  2.", "line 5 is not a whole row"),
        (f'{CSV_HEADER}\n"a",5,1,1,ns,,,,,\n"b",5,1', "line 3 has 3 cells"),
        (f"{CONSOLE_HEADER}a 1,234 ns 1,234 ns 5\n", "line 4 is not a whole row"),
        (f"{CONSOLE_HEADER}a -1 ms 1 ms 5\n", "line 4: .*must lie between 0"),
    ],
)
def test_broken_files_are_refused_with_the_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)
