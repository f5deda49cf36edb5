"""nvbench, Nsight Compute, pytest-benchmark, hyperfine, CUTLASS and Graph500."""

import json
import struct

import pytest
from pytest import approx

from tests.importers.samples import (
    NCU_COLUMNS,
    NCU_LAUNCH,
    SAMPLES,
    imported,
    nvbench,
    nvbench_state,
    results,
    value,
)
from warpboard.devices import model_of
from warpboard.errors import InputError
from warpboard.importers import import_file


def test_an_nvbench_case_does_not_depend_on_the_cards_number():
    (first,), (second,) = (imported(nvbench(nvbench_state(8, 1), card=card)).runs for card in (0, 4))
    assert first.results[0].case == second.results[0].case
    assert model_of(first.devices["gpu0"]) == model_of(second.devices["gpu4"])


def test_nvbench_samples_come_from_the_folder_beside_the_file(tmp_path):
    where = [{"name": "filename", "value": "/elsewhere/r.json-bin/0.bin"}, {"name": "size", "value": "3"}]
    path = tmp_path / "r.json"
    path.write_text(nvbench(nvbench_state(8, 9, {"tag": "nv/json/bin:nv/cold/sample_times", "data": where})))
    assert value(import_file(path)[0].results[0]) == 9
    assert "were not found" in imported(path.read_text()).notes[0]
    (tmp_path / "r.json-bin").mkdir()
    (tmp_path / "r.json-bin/0.bin").write_bytes(struct.pack("<3f", 1, 2, 4))
    assert import_file(path)[0].results[0].metrics["time"].samples == [1, 2, 4]
    (tmp_path / "r.json-bin/0.bin").write_bytes(struct.pack("<2f", 1, 2))
    with pytest.raises(InputError, match="not 3 float32 samples"):
        import_file(path)


def test_nvbench_before_schema_1_and_its_exceptions():
    summaries = {"Average GPU Time (Cold)": {"value": {"type": "float64", "value": "0.5"}}}
    states = {
        "Device=0 n=8": {"device": 0, "axis_values": {"n": {"value": "8"}}, "summaries": summaries},
        "Device=0 n=9": {
            "device": 0,
            "is_skipped": True,
            "skip_reason": "Unexpected error: x",
            "summaries": None,
        },
    }
    good, bad = results(json.dumps({"benchmarks": [{"name": "copy", "states": states}]}))
    assert (good.params, value(good), bad.status) == ({"n": 8}, 0.5, "failed")


def test_nvbench_markdown_gives_the_same_case_with_or_without_its_log():
    text = SAMPLES["nvbench-markdown"]
    logged, skipped = results(text)
    (tabled,) = results(text[text.index("# Benchmark Results") :])
    assert logged.params == tabled.params == {"T": "F32", "n": 8}
    for result in (logged, tabled):
        assert [value(result, name) for name in ("time", "items_rate", "bytes_rate")] == [2.5e-3, 3200, 12800]
    assert (skipped.status, skipped.message) == ("skipped", "No doubles.")
    assert len(imported(text + text).runs) == 2


def test_nvbench_axes_may_hold_spaces():
    log = "Run:  a b [Device=0 Block dim=2^3 Mode={} Mask width=5]\nPass: Cold: 1.0ms GPU, 1.1ms CPU, 9x\n"
    assert results(log.format("x"))[0].params == {"Block dim": 8, "Mode": "x", "Mask width": 5}
    (result,) = results(log.format("x y") + "| Block dim | Mode | Mask width | Samples |\n")
    assert (result.device, result.params) == ("gpu0", {"Block dim": 8, "Mode": "x y", "Mask width": 5})


def test_ncu_launches_are_samples_whatever_prefix_each_has():
    (result,) = results(SAMPLES["ncu-csv"])
    assert (result.benchmark, result.params) == ("scale<4>", {"grid": "8x2x1", "block": "256x1x1"})
    assert result.metrics["time"].samples == approx([2e-3, 3e-3])
    assert (result.metrics["Read"].unit, result.metrics["Read"].samples) == ("byte/s", [1500, 2.5e6])
    assert result.conditions.timer == "ncu"


@pytest.mark.parametrize("duration", ["2,304", "2.304", "2304", "2,304.00", "2.304,00"])
def test_the_raw_ncu_page_in_any_locale(duration):
    metrics = [f"m__{number}" for number in range(300)]
    lines = [
        ",".join([NCU_COLUMNS, "device__attribute_display_name", *metrics, "gpu__time_duration.sum"]),
        "," * 309 + "ns",
        ",".join([NCU_LAUNCH.format(0), "Card X", *["1"] * 300, f'"{duration}"']),
    ]
    found = imported("\n".join(lines))
    assert value(found.runs[0].results[0]) == approx(2304e-9)
    assert found.runs[0].devices["gpu0"].name == "Card X"
    assert "first 256 metrics" in found.notes[0]


def test_very_long_kernel_names_stay_apart():
    text = SAMPLES["ncu-csv"].replace("scale<4>", "k" * 600 + "a", 2).replace("scale<4>", "k" * 600 + "b")
    assert len({result.benchmark for result in results(text)}) == 2


def test_pytest_benchmark_keeps_its_source_and_parts_equal_names():
    (run,) = imported(SAMPLES["pytest-benchmark"]).runs
    assert (run.source.commit, run.source.branch, run.results[0].params) == ("abc", "main", {"n": 8})
    odd = {"params": {"f": "UNSERIALIZABLE[<function f at 0x7f>]"}, "stats": {"median": 1}}
    entries = [{"name": "test_a[f]", "fullname": f"{file}::test_a[f]"} | odd for file in ("x.py", "y.py")]
    found = results(json.dumps({"benchmarks": entries}))
    assert [(r.benchmark, r.params) for r in found] == [
        ("x.py::test_a", {"id": "f"}),
        ("y.py::test_a", {"id": "f"}),
    ]


@pytest.mark.parametrize(("command", "benchmark"), [("app", "app"), ("app -j {}", "app -j {n}")])
def test_hyperfine_parameters_make_cases_of_one_benchmark(command, benchmark):
    entries = [{"command": command.format(n), "mean": n, "parameters": {"n": str(n)}} for n in (1, 2)]
    found = results(json.dumps({"results": entries}))
    assert [(r.benchmark, r.params, value(r)) for r in found] == [(benchmark, {"n": n}, n) for n in (1, 2)]


def test_hyperfine_runs_that_exited_badly_are_not_timed():
    entry = {"command": "app", "mean": 1, "times": [0.1, 2, 4], "exit_codes": [1, 0, 0]}
    (result,) = results(json.dumps({"results": [entry]}))
    assert (value(result), result.message) == (3, "1 of 3 repetitions failed: exit code 1")


def test_hyperfine_2():
    measurements = [{"time_wall_clock": {"value": time, "unit": "second"}, "exit_code": 0} for time in (1, 2)]
    entry = {
        "command": "./x 8",
        "name": "x",
        "parameters": {"n": {"value": "8"}},
        "measurements": measurements,
    }
    (result,) = results(json.dumps({"schema_version": 2, "results": [entry]}))
    assert (result.benchmark, result.params, result.metrics["time"].samples) == ("x", {"n": 8}, [1, 2])


def test_cutlass_kernels_share_their_problem_and_a_wrong_one_says_so():
    good, wrong = results(SAMPLES["cutlass-csv"])
    assert good.params == wrong.params == {"Provider": "CUTLASS", "m": 64}
    assert (value(good, "bytes_rate"), wrong.status) == (2 * 2**30, "wrong")
    assert results(SAMPLES["cutlass-csv"].replace("cta_m", "CTA M"))[0].params == good.params


@pytest.mark.parametrize("prefix", ["bfs  ", ""])
def test_graph500_of_both_versions(prefix):
    text = SAMPLES["graph500"].replace("bfs  ", prefix)
    first, second = results(text + text.replace("20", "21"))
    assert first.label == "graph/bfs graph500 graph=kronecker roots=graph500 scale=20 degree=16 searches=64"
    assert (value(first, "edges_rate"), first.work.edges, second.params["scale"]) == (3.9e5, 1000, 21)
    with pytest.raises(InputError, match="lacks bfs's harmonic_mean_TEPS"):
        imported(text[: text.index("mean_nedge")])
