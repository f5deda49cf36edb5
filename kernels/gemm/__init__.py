"""Matrix products against cuBLAS."""

from warpboard import Suite

from . import hgemm

suite = Suite("gemm")


def squares(*sizes: int) -> list[dict[str, int]]:
    return [{"m": size, "n": size, "k": size} for size in sizes]


suite.benchmark(
    "hgemm",
    params=squares(1024, 2048, 4096, 8192, 16384),
    presets={"quick": squares(1024, 2048, 4096)},
    defaults={"accumulate": "fp32"},
    choices={"accumulate": ("fp32",)},
    baseline="cublas",
)(hgemm.declare)
