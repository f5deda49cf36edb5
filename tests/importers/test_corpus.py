"""Other people's files give the values that were computed from them."""

import json

import pytest

from tests.importers.samples import value
from warpboard.errors import InputError
from warpboard.importers import ImportOptions, import_file


def test_every_file_gives_its_expected_cases_and_times(corpus):
    listed = [item for item in json.loads((corpus / "inputs/expected.json").read_text()) if "spot" in item]
    assert len(listed) > 20
    for item in listed:
        path = corpus / "inputs" / item["file"]
        if "truncated" in item["file"]:
            with pytest.raises(InputError, match=r"line 34, column 6: the file is cut off"):
                import_file(path)
            continue
        (run,) = import_file(path)
        good = {result.original_name: result for result in run.results if result.status == "ok"}
        assert (len(good), len(run.results) - len(good)) == (item["cases"], item["not_ok"]), path
        for spot in item["spot"]:
            digits = 1e-4 if "four digits" in item.get("note", "") else 1e-9
            assert value(good[spot["name"]]) == pytest.approx(spot["seconds"], rel=digits, abs=0), spot
        for name, teps in item.get("harmonic_mean_TEPS", {}).items():
            assert value(good[name], "edges_rate") == teps


@pytest.mark.parametrize(
    ("file", "position", "name", "metrics"),
    [
        (
            "ncu-csv/superbench-long-preamble.csv",
            0,
            "cutlass3x",
            {"time": 406.24e-6, "Elapsed Cycles": 508757},
        ),
        ("tables/babelstream-titanxp.txt", 0, "Copy", {"time": 0.00125, "bytes_rate": 433182.244e6}),
        ("tables/babelstream-titanxp.txt", 3, "Triad", {"min": 0.00184, "bytes_rate": 436491.299e6}),
        (
            "tables/cutlass-profiler-gemm.csv",
            0,
            "sgemm_128x128",
            {"time": 0.0626346, "flops_rate": 17556.5e9},
        ),
        ("tables/cutlass-profiler-gemm.csv", 13, "s1688bf16gemm", {"time": 0.026489}),
        ("tables/gunrock-loops-spmv.csv", 0, "dataset=cant", {"time": 0.346112e-3}),
        ("tables/gunrock-loops-spmv.csv", -1, "twitter7_nodeid", {"time": 0.009216e-3}),
        ("tables/liger-b200.csv", 0, "liger_triton kernel_operation_mode=forward", {"time": 0.23816e-3}),
        ("tables/siboehm-a6000-table.md", 0, "1: Naive", {"flops_rate": 309e9}),
        ("tables/siboehm-a6000-table.md", -1, "0: cuBLAS", {"flops_rate": 23249.6e9}),
        ("tables/siboehm-style-sgemm-log.txt", 0, "n=128", {"time": 34e-6, "flops_rate": 122e9}),
        ("tables/siboehm-style-sgemm-log.txt", -1, "n=4096", {"time": 0.008838, "flops_rate": 15551.6e9}),
        (
            "tables/trtutils-orin-pipe-table.md",
            0,
            "yolov10n Model=ultralytics Input Size=160",
            {"time": 3e-3},
        ),
        (
            "tables/trtutils-orin-pipe-table.md",
            -1,
            "yolov7m Model=trtutils Input Size=1280",
            {"time": 27.9e-3},
        ),
    ],
)
def test_the_tables_give_their_stated_values(corpus, file, position, name, metrics):
    (run,) = import_file(corpus / "inputs" / file, ImportOptions(unit="ms" if "gunrock" in file else None))
    result = run.results[position]
    assert name in result.label
    assert {metric: value(result, metric) for metric in metrics} == pytest.approx(metrics, rel=1e-6)


def test_memory_rows_of_a_long_table_are_not_times(corpus):
    (run,) = import_file(corpus / "inputs/tables/liger-b200.csv")
    wanted = {"kernel_operation_mode": "full", "model_config": "llama_2_7b"}.items()
    (result,) = (r for r in run.results if r.variant == "liger_triton" and wanted <= r.params.items())
    assert (result.metrics["memory"].unit, value(result, "memory")) == ("MB", pytest.approx(500.04, abs=0.01))
    assert result.metrics["time"].samples is None
    assert run.devices[result.device].name == "NVIDIA B200"
