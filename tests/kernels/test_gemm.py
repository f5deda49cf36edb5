from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import measured, warpboard
from warpboard import Bench
from warpboard.kernels.gemm import fp32, hgemm, ladder, sgemm, split
from warpboard.kernels.gemm.hopper import hgemm as hopper
from warpboard.kernels.gemm.hopper.tiling import TILINGS, choose_tiling
from warpboard.kernels.gemm.problems import HalfProblem, SingleProblem

KINDS = ("normal", "wide", "ratios")
ODD_SHAPES = ("1x1x1", "3x5x700", "333x777x129", "130x264x200", "2200x2312x520")


def bench_for(m, n, k, gpu=None, **params):
    harness = SimpleNamespace(gpu=gpu, free_bytes=lambda side: 2**40)
    return Bench(harness, "quick", {"m": m, "n": n, "k": k} | params, {})


@pytest.fixture(scope="module")
def gpu():
    from warpboard.worker.card import Card

    return Card().gpu


def run_gemm(benchmark, shapes, *arguments):
    params = [word for shape in shapes for word in ("--param", f"m,n,k={shape}")]
    return measured("gemm", "--benchmark", benchmark, "--iterations", 1, *params, *arguments)["results"]


@pytest.mark.parametrize("accumulate", ["fp32", "fp16"])
def test_the_hgemm_check_passes_rounding_and_catches_real_faults(accumulate):
    problem = HalfProblem(bench_for(48, 40, 4096, accumulate=accumulate))
    a, b, c = (matrix.astype(np.float64) for matrix in problem.matrices)
    sums = np.zeros(c.shape, np.float16 if problem.half_sums else np.float32)
    for start in range(0, 4096, 8):
        sums = (sums + a[:, start : start + 8] @ b[start : start + 8]).astype(sums.dtype)

    def passes(d):
        return problem.error(d.astype(np.float16)) <= problem.tolerance

    right = 0.7 * sums.astype(np.float64) + 0.3 * c
    assert passes(right)
    assert not passes(right - 0.7 * a[:, -16:] @ b[-16:])
    assert not passes(np.where(np.arange(40) == 39, np.nan, right))
    if accumulate == "fp32":
        assert not passes(right - 0.3 * c)


@pytest.mark.parametrize("inputs", KINDS)
def test_the_sgemm_check_tells_fp32_from_tf32(inputs):
    problem = SingleProblem(bench_for(64, 48, 1024, inputs=inputs))
    a, b = ((matrix.view(np.uint32) >> 13 << 13).view(np.float32) for matrix in problem.matrices)
    assert problem.error(problem.a @ problem.b) < problem.tolerance < problem.error(a @ b)
    assert problem.error(a @ b) < sgemm.TF32_TOLERANCE


def test_wide_inputs_exceed_the_range_of_fp16_within_every_row():
    magnitudes = abs(SingleProblem(bench_for(32, 8, 1024, inputs="wide")).a)
    assert (magnitudes.max(axis=1) / magnitudes.min(axis=1) > 65504 * 2.0**24).all()


def test_ratios_follow_their_formula():
    problem = SingleProblem(bench_for(3, 4, 5, inputs="ratios"))
    assert (problem.a[2, 4], problem.b[4, 3]) == (np.float32(7 / 12), 1)


@pytest.mark.parametrize(
    ("capability", "path"), [(70, "wmma"), (75, "double-buffered"), (87, "cp-async"), (120, "cp-async")]
)
def test_off_hopper_tuned_is_a_variant_that_also_runs_alone(capability, path):
    assert hgemm.best_path(capability) == path
    assert path in ladder.rungs()


@pytest.mark.parametrize(
    ("capability", "shape", "path"),
    [
        (90, (4096, 4096, 4096), "wgmma"),
        (87, (4096, 4096, 4096), "split-cp-async"),
        (70, (4096, 4096, 4096), "register-tiled"),
        (90, (4096, 4096, 64), "register-tiled"),
        (90, (16, 8192, 8192), "register-tiled"),
    ],
)
def test_sgemm_splits_only_where_it_can_and_that_pays(capability, shape, path):
    assert sgemm.best_path(capability, *shape) == path


def test_every_piece_of_a_cut_tile_has_a_step_and_a_block_of_its_own():
    random = np.random.default_rng(0)
    cut = 0
    for m, n, k in (2 ** random.uniform(0, 15, (300, 3))).astype(int).tolist():
        sm_count = int(random.choice([16, 114, 132]))
        tiling = choose_tiling(m, n, k, sm_count, planes=int(random.integers(1, 3)))
        last_wave = tiling.tiles(m, n) % (sm_count // tiling.cluster)
        assert (tiling.pieces - 1) * 64 < k
        assert last_wave * tiling.pieces * tiling.cluster <= sm_count
        cut += tiling.pieces > 1
    assert cut > 10


def test_a_deep_product_with_a_small_output_is_spread_over_the_gpu():
    tiling = choose_tiling(128, 128, 65536, 132)
    assert tiling.tiles(128, 128) * tiling.cluster * tiling.pieces >= 64
    assert fp32.choose_shape(128, 128, 65536, 132)[1] >= 64


@pytest.mark.parametrize("inputs", KINDS)
def test_the_cpu_variant_is_checked_on_odd_shapes(inputs):
    results = run_gemm("sgemm", ODD_SHAPES[:3], "--variant", "cpu", "--param", f"inputs={inputs}")
    assert [result["check"]["error"] < 1e-5 for result in results] == [True] * 3


def test_a_size_that_does_not_fit_is_skipped():
    (result,) = run_gemm("sgemm", ["1000000x1000000x1000000"], "--variant", "cpu")
    assert result["status"] == "skipped"
    assert "memory" in result["message"]


@pytest.mark.parametrize(("k", "reason"), [(0, "k must be a whole number"), (3e9, "at most 16777216")])
def test_a_size_out_of_range_is_refused(k, reason):
    done = warpboard("run", "gemm", "--benchmark", "sgemm", "--param", f"k={k}", "--out", "-")
    assert done.returncode == 2
    assert reason in done.stderr


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("name", "param"),
    [("hgemm", "accumulate=fp32"), ("hgemm", "accumulate=fp16"), *(("sgemm", f"inputs={k}") for k in KINDS)],
)
def test_every_variant_is_right_on_odd_shapes(name, param):
    results = run_gemm(name, ODD_SHAPES, "--param", param)
    assert sum(result["variant"] == "tuned" and "check" in result for result in results) == len(ODD_SHAPES)


@pytest.mark.gpu
@pytest.mark.parametrize("pieces", [1, 3])
@pytest.mark.parametrize(("planes", "tiling"), [(planes, t) for planes in TILINGS for t in TILINGS[planes]])
def test_every_hopper_tiling_is_right_and_repeats_itself(gpu, planes, tiling, pieces):
    if gpu.capability != 90:
        pytest.skip("needs Hopper")
    kind, prepare = (HalfProblem, hopper.prepare) if planes == 1 else (SingleProblem, split.with_wgmma)
    # On four SMs, a small product takes several waves.
    problem = kind(bench_for(600, 531, 330, gpu, accumulate="fp32", inputs="normal"))
    run = prepare(replace(gpu, sm_count=4), problem, tiling._replace(pieces=pieces))
    output = run()
    first = output.copy()
    output.fill(np.nan)
    assert problem.error(run()) <= problem.tolerance
    assert (output == first).all()


def opposed_scales(a, b):
    """Every product matters, but one of its factors is tiny beside the rest of its line."""
    scales = np.logspace(-14, 14, a.shape[1], dtype=np.float32)
    a[100:] *= scales
    b /= scales[:, None]


def extremes(a, b):
    a[0] *= 1e-30
    a[1] *= 1e30
    a[2] = b[:, 3] = 0


def not_finite(a, b):
    a[5, 7], b[9, 200] = np.inf, np.nan


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["tuned", "split-cp-async"])
@pytest.mark.parametrize("spoil", [opposed_scales, extremes, not_finite])
def test_split_products_are_as_good_as_fp32_where_fp16_fails(gpu, spoil, name):
    import cupy

    bench = bench_for(900, 860, 512, gpu, inputs="normal")
    sgemm.declare(bench, **bench.params)
    problem = bench.inputs
    a, b = problem.a.get(), problem.b.get()
    spoil(a, b)
    problem.matrices = cupy.asarray(a), cupy.asarray(b)
    (prepared,) = (variant.prepare() for variant in bench.variants.values() if variant.name == name)
    c = getattr(prepared, "run", prepared)().get()
    product, bound = (array.get() for array in problem.reference)
    finite = np.isfinite(product)
    assert (abs(c[finite] - product[finite]) <= problem.tolerance * bound[finite]).all()
    np.testing.assert_array_equal(c[~finite], product[~finite])
