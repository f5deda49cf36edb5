"""D = 0.7 AB + 0.3 C on row-major FP16 matrices."""

from functools import partial

from warpboard import Bench, Call

from ..cublas import gemm
from . import ladder
from .hopper import hgemm as hopper
from .problems import HalfProblem


def _cublas(problem: HalfProblem) -> Call:
    d = problem.c.copy()
    run = gemm(problem.a, problem.b, d, "16F" if problem.half_sums else "32F", problem.alpha, problem.beta)
    return Call(run, reset=lambda: problem.xp.copyto(d, problem.c))


def best_path(capability: int) -> str:
    if capability == 90:
        return "wgmma"
    return "cp-async" if capability >= 80 else "double-buffered" if capability >= 75 else "wmma"


def _tuned(bench: Bench, problem: HalfProblem) -> Call:
    assert bench.gpu
    path = best_path(bench.gpu.capability)
    run = hopper.prepare(bench.gpu, problem) if path == "wgmma" else ladder.prepare(problem, path)
    return Call(run, info={"path": path})


def declare(bench: Bench, m: int, n: int, k: int, accumulate: str) -> None:
    problem = bench.inputs = HalfProblem(bench)
    bench.work(flops=2 * m * n * k, bytes=2 * (m * k + k * n + 2 * m * n), ceiling="fp16-tensor")
    bench.expect(problem.error, rtol=problem.tolerance)
    bench.prepare("cublas", lambda: _cublas(problem))
    for name in ladder.RUNGS:
        bench.prepare(name, partial(ladder.prepare, problem, name))
    bench.prepare("tuned", lambda: _tuned(bench, problem))
