"""C = AB on row-major FP32 matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warpboard import Bench, Call
from warpboard.arrays import to_host

from ..common.cublas import TF32, gemm
from . import fp32, split
from .hopper.tiling import choose_tiling
from .problems import SingleProblem

# Each factor may be cut to TF32's 11 bits.
TF32_TOLERANCE = 2**-9
# Shorter sums are too exact in FP32 to be matched by 22-bit factors.
LEAST_SPLIT_K = 128
# The split repays its launches above so many multiply-adds, and its passes above so many for each input.
LEAST_SPLIT_WORK, LEAST_SPLIT_REUSE = 3e8, 128
# Consumer GPUs sum FP16 products in FP32 at only twice the rate of FP32 itself, and the split needs three.
CONSUMER_CAPABILITIES = (86, 89, 120, 121)


def _cpu(bench: Bench, problem: SingleProblem) -> Callable[[], Any]:
    bench.require_memory(host=4 * ((problem.m + problem.n) * problem.k + 2 * problem.m * problem.n))
    a, b = map(to_host, problem.matrices)
    c = np.empty((problem.m, problem.n), np.float32)
    return lambda: np.matmul(a, b, out=c)


def best_path(capability: int, m: int, n: int, k: int) -> str:
    splitting_pays = (
        k >= LEAST_SPLIT_K and m * n * k > LEAST_SPLIT_WORK and m * n > LEAST_SPLIT_REUSE * (m + n)
    )
    if not splitting_pays or capability < 80 or capability in CONSUMER_CAPABILITIES:
        return "register-tiled"
    return "wgmma" if capability == 90 else "split-cp-async"


def _tuned(bench: Bench, problem: SingleProblem) -> Call:
    assert bench.gpu
    sizes, sm_count = (problem.m, problem.n, problem.k), bench.gpu.sm_count
    path = best_path(bench.gpu.capability, *sizes)
    if path == "wgmma":
        tiling = choose_tiling(*sizes, sm_count, planes=2)
        return Call(split.with_wgmma(bench.gpu, problem, tiling), info={"path": path, **tiling._asdict()})
    if path == "split-cp-async":
        return Call(split.with_cp_async(problem), info={"path": path})
    shape, pieces = fp32.choose_shape(*sizes, sm_count)
    run = fp32.register_tiled(problem, problem.new_output(), shape=shape, pieces=pieces)
    return Call(run, info={"path": path, "tile_m": shape.tile_m, "tile_n": shape.tile_n, "pieces": pieces})


def declare(bench: Bench, m: int, n: int, k: int, inputs: str) -> None:
    problem = bench.inputs = SingleProblem(bench)
    bench.work(flops=2 * m * n * k, bytes=4 * (m * k + k * n + m * n), ceiling="fp32")
    bench.expect(problem.error, rtol=problem.tolerance)
    bench.prepare("cublas", lambda: gemm(problem.a, problem.b, problem.new_output(), "32F"))
    bench.prepare("cpu", lambda: _cpu(bench, problem), on="cpu")
    bench.prepare("naive", lambda: fp32.entry_per_thread(problem, "naive"))
    bench.prepare("tiled", lambda: fp32.entry_per_thread(problem, "tiled"))
    bench.prepare("register-tiled", lambda: fp32.register_tiled(problem, problem.new_output()))
    bench.prepare(
        "cublas-tf32",
        lambda: gemm(problem.a, problem.b, problem.new_output(), TF32),
        lower_precision=True,
        rtol=TF32_TOLERANCE,
        ceiling="tf32-tensor",
    )
    bench.prepare("split-cp-async", lambda: split.with_cp_async(problem), ceiling="fp16-tensor")
    bench.prepare("tuned", lambda: _tuned(bench, problem), ceiling="fp16-tensor")
