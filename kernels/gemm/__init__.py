"""Matrix products against cuBLAS."""

from warpboard import Suite

from . import hgemm, sgemm

suite = Suite("gemm")


def squares(*sizes: int) -> list[dict[str, int]]:
    return [{"m": size, "n": size, "k": size} for size in sizes]


SIZES = squares(1024, 2048, 4096, 8192, 16384)

suite.benchmark(
    "hgemm",
    params=SIZES,
    presets={"quick": squares(1024, 4096)},
    defaults={"accumulate": "fp32"},
    choices={"accumulate": ("fp32", "fp16")},
    baseline="cublas",
)(hgemm.declare)

suite.benchmark(
    "sgemm",
    params=SIZES,
    presets={"quick": squares(1024, 2048)},
    defaults={"inputs": "normal"},
    choices={"inputs": ("normal", "wide", "ratios")},
    baseline="cublas",
)(sgemm.declare)
