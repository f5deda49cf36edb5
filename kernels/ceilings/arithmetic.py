"""Arithmetic rates: chains of multiply-adds for the plain units, cuBLAS for the tensor cores."""

from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from warpboard import Bench, Call

from ..common.cublas import TF32, gemm
from ..cuda_source import load_kernel

CHAINS, THREADS, BLOCKS_PER_SM = 8, 256, 32
# Near 1, so that every step shows in the result.
SCALE, SHIFT = 1 - 2**-14, -0.37 * 2**-14
CHECKED_ROWS = 16


def _declare_chains(bench: Bench, real: str, steps: int, rtol: float) -> Any:
    """Declares the variant `fma`, and returns its check."""
    dtype = {"float": np.float32, "double": np.float64}[real]
    blocks = BLOCKS_PER_SM * (bench.gpu.sm_count if bench.gpu else 1)
    starts = cache(lambda: np.random.default_rng(0).random(blocks * THREADS).astype(dtype))

    def prepare() -> Call:
        import cupy

        kernel = load_kernel("ceilings/fma.cu", "chains", REAL=real, CHAINS=CHAINS, STEPS=steps)
        inputs, sums = cupy.asarray(starts()), cupy.empty(starts().size, dtype)

        def run() -> Any:
            kernel((blocks,), (THREADS,), (inputs, sums, dtype(SCALE), dtype(SHIFT)))
            return sums

        return Call(run, work={"flops": 2 * CHAINS * steps * sums.size})

    def error(sums: Any) -> float:
        decay, rest = SCALE**steps, SHIFT / (1 - SCALE)
        first = CHAINS * starts().astype(np.float64) + sum(range(CHAINS))
        return float(np.abs(sums.get() / (decay * first + CHAINS * rest * (1 - decay)) - 1).max())

    bench.prepare("fma", prepare, rtol=rtol)
    return error


class Product:
    """Square matrices, uniform in [-1, 1]: zeros would draw less power and run faster."""

    def __init__(self, bench: Bench, n: int, dtype: str) -> None:
        self._bench, self._n, self._dtype = bench, n, dtype
        self._rows = slice(None, None, max(1, n // CHECKED_ROWS - 1))

    @cached_property
    def factors(self) -> Any:
        self._bench.require_memory(gpu=32 * self._n**2, host=32 * self._n**2)
        fractions = np.random.default_rng(0).random((2, self._n, self._n), np.float32)
        return (2 * fractions - 1).astype(self._dtype)

    @cached_property
    def reference(self) -> Any:
        a, b = self.factors
        return a[self._rows].astype(np.float64) @ b.astype(np.float64)

    def call(self, compute: str) -> Call:
        import cupy

        a, b = cupy.asarray(self.factors)
        return Call(gemm(a, b, cupy.empty_like(a), compute), work={"flops": 2 * self._n**3})

    def error(self, output: Any) -> float:
        """Against float64 for some whole rows; the rest must at least have been written."""
        found = output.get()
        assert np.isfinite(found).all(), "the output is not finite"
        return float(np.abs(found[self._rows] - self.reference).max() / np.abs(self.reference).max())


def fp32(bench: Bench) -> None:
    """FP32 without tensor cores."""
    bench.expect(_declare_chains(bench, "float", 16384, rtol=1e-3))


def fp64(bench: Bench) -> None:
    """FP64. Where tensor cores have it, cuBLAS is the faster."""
    chains_error = _declare_chains(bench, "double", 4096, rtol=1e-11)
    usual = 2048 if bench.preset == "quick" else 4096
    products = {n: Product(bench, int(n), "float64") for n in bench.sweep("n", [usual])}
    for n, product in products.items():
        bench.prepare("cublas", partial(product.call, "64F"), params={"n": n}, rtol=1e-12)
    bench.expect(
        lambda output: products[len(output)].error(output) if output.ndim == 2 else chains_error(output)
    )


def fp16_tensor(bench: Bench, n: int) -> None:
    """FP16 products on tensor cores. GeForce cards halve the rate when they accumulate in FP32."""
    product = Product(bench, bench.size("n"), "float16")
    bench.expect(product.error, rtol=2**-10)
    bench.prepare("cublas", partial(product.call, "32F"))
    bench.prepare("cublas-fp16-accumulate", partial(product.call, "16F"), lower_precision=True, rtol=2**-5)


def tf32_tensor(bench: Bench, n: int) -> None:
    """TF32 products on tensor cores."""
    product = Product(bench, bench.size("n"), "float32")
    bench.expect(product.error, rtol=2**-9)
    bench.prepare("cublas", partial(product.call, TF32))
