"""Rows of the `gemm` suite."""

from ...params import Params
from ..report import Row


def gemm_row(
    benchmark: str, variant: str, shape: tuple[int, ...], seconds: float, params: Params, line: int
) -> Row:
    m, n, k = shape
    row = Row(variant, benchmark, variant, {"m": m, "n": n, "k": k} | params, suite="gemm", line=line)
    row.metrics["time"] = ("s", seconds)
    row.extra = {"work": {"flops": 2 * m * n * k}, "baseline": "cublas"}
    return row


def seconds_at(gflops: float, shape: tuple[int, ...]) -> float:
    m, n, k = shape
    return 2 * m * n * k / (gflops * 1e9) if gflops else float("nan")
