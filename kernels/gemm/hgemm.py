"""D = 0.7 AB + 0.3 C on row-major FP16 matrices."""

from functools import partial

from warpboard import Bench, Call

from . import cublas_lt, ladder
from .hopper import hgemm as hopper
from .hopper.tiling import choose_tiling
from .problems import HalfProblem


def best_path(capability: int) -> str:
    if capability == 90:
        return "wgmma"
    return "cp-async" if capability >= 80 else "double-buffered" if capability >= 75 else "wmma"


def _tuned(bench: Bench, problem: HalfProblem) -> Call:
    assert bench.gpu
    path = best_path(bench.gpu.capability)
    if path != "wgmma":
        return Call(ladder.prepare(problem, path), info={"path": path})
    tiling = choose_tiling(problem.m, problem.n, problem.k, bench.gpu.sm_count)
    return Call(hopper.prepare(bench.gpu, problem, tiling), info={"path": path, **tiling._asdict()})


def declare(bench: Bench, m: int, n: int, k: int, accumulate: str) -> None:
    problem = bench.inputs = HalfProblem(bench)
    bench.work(flops=2 * m * n * k, bytes=2 * (m * k + k * n + 2 * m * n), ceiling="fp16-tensor")
    bench.expect(problem.error, rtol=problem.tolerance)
    bench.prepare("cublas", lambda: cublas_lt.fastest_call(bench, problem))
    for name in ladder.rungs():
        bench.prepare(name, partial(ladder.prepare, problem, name))
    bench.prepare("tuned", lambda: _tuned(bench, problem))
