"""The five programs that the built-in suites are modelled on land under the suites' names."""

import pytest
from pytest import approx

from tests.importers.samples import CONSOLE_HEADER, SAMPLES, SEGMENTS, imported, results, value
from warpboard.errors import InputError


def test_hgemm_rates_become_times_and_a_silent_kernel_failed():
    found = results(SAMPLES["hgemm-log"].replace("Kernel 3", "Kernel 2\nKernel 3"))
    assert [(r.variant, r.status) for r in found] == [
        ("vectorized", "failed"),
        ("swizzled", "ok"),
        ("cublas", "ok"),
    ]
    assert found[2].label == "gemm/hgemm cublas m=1000 n=1000 k=1000 accumulate=fp16"
    assert (value(found[2]), found[2].work.flops) == (approx(1.25e-3), 2e9)
    with pytest.raises(InputError, match="line 1: no `Kernel N` line"):
        imported("800 GFLOPS/sec for 8x8x8\n")


def test_sgemm_takes_its_size_from_the_user_and_its_status_from_the_verdict():
    (run,) = imported(SAMPLES["sgemm-log"].replace("Passed", "Failed"), param=["n=64"], device="Card X").runs
    gpu, cpu = run.results
    assert (gpu.label, gpu.status) == ("gemm/sgemm naive m=64 n=64 k=64 inputs=ratios", "wrong")
    assert (gpu.work.flops, cpu.variant, value(cpu)) == (2 * 64**3, "cpu", 4.0005)
    assert [run.devices[result.device].name for result in run.results] == ["Card X", "unknown"]


def test_the_offload_table_drops_start_up_rows_and_takes_its_type_from_the_name():
    gpu, cpu, larger, _ = results(SAMPLES["offload-table"], name="benchmark_results_for_int_32.txt")
    assert gpu.label == "primitives/sum thrust n=1 dtype=int32 keys=integers"
    assert [value(gpu, name) for name in ("h2d", "time", "d2h", "total")] == [1.5e-3, 2.5e-3, 0, 4e-3]
    assert (cpu.variant, cpu.device, larger.work.bytes) == ("stl", "cpu", 400)


def test_octree_stages_on_either_device():
    rows = (
        "BM_GPU_RadixTree/GridSize:4/manual_time 1 ms 1 ms 5\nCPU/BM_RemoveDup/2/iterations:5 1 ms 1 ms 5\n"
    )
    assert [(r.label, r.device, r.work.items) for r in results(CONSOLE_HEADER + rows, param=["n=9"])] == [
        ("octree/radix_tree cuda n=9 points=uniform grid_size=4", "gpu0", 9),
        ("octree/unique cpu n=9 points=uniform threads=2", "cpu", 9),
    ]
    assert results(f"{CONSOLE_HEADER}CPU/BM_Sort/8 1 ms 1 ms 5\n")[0].suite == "default"


@pytest.mark.parametrize(
    ("name", "kernel", "label"),
    [
        (
            "a.yaml",
            "SSSP GPU warp-min 256 1024",
            "sssp_segment warp segments=2 segment=0 threads=1024 blocks=256",
        ),
        ("a.yaml", "SSSP CPU one-to-one", "sssp_segment cpu-pull segments=2 segment=0"),
        ("epoch3_x.yaml", "bfs_gpu_sync_warp", "bfs_segment sync-warp segments=2 segment=0 epoch=3"),
        (
            "epoch0_bfs_cpu_push_by_node.yaml",
            "BFS CPU push by edge",
            "bfs_segment cpu-push segments=2 segment=0 epoch=0",
        ),
    ],
)
def test_segment_yaml(name, kernel, label):
    (run,) = imported(SEGMENTS.format(kernel), name=name).runs
    first = run.results[0]
    assert (first.label, run.devices[first.device].name) == (f"graph/{label}", "Card X")
    assert (first.work.edges / value(first) / 1e9, first.info["end"]) == (approx(8e-5), 32)


def test_a_renamed_bfs_file_needs_its_epoch():
    with pytest.raises(InputError, match="--param epoch"):
        imported(SEGMENTS.format("BFS GPU warp"))
    assert results(SEGMENTS.format("BFS GPU warp"), param=["epoch=2"])[0].params["epoch"] == 2
