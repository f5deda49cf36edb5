"""Inputs, references and errors. Variants that users add get them as `bench.inputs`."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from warpboard import Bench, InputError

from ..common.arrays import array_module

#: Keeps the kernels' 32-bit index arithmetic from overflowing.
LARGEST_SIZE = 2**24
#: Within a row of `wide` inputs, and between the rows of A or the columns of B.
DECADES_WITHIN, DECADES_BETWEEN = 12, 16


class Problem:
    """A is m by k and B is k by n, both row-major. Made when first used, on the GPU if there is one."""

    #: Inputs, reference, the check's temporaries and every variant's buffers, per entry of A or B and of C.
    bytes_per_input: int
    bytes_per_output: int

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.m, self.n, self.k = bench.size("m"), bench.size("n"), bench.size("k")
        if max(self.m, self.n, self.k) > LARGEST_SIZE:
            raise InputError(f"m, n and k may be at most {LARGEST_SIZE}")

    @property
    def sizes(self) -> tuple[np.int32, np.int32, np.int32]:
        """m, n and k as kernel arguments."""
        return np.int32(self.m), np.int32(self.n), np.int32(self.k)

    @property
    def xp(self) -> Any:
        return array_module(self._bench.gpu)

    @cached_property
    def matrices(self) -> tuple[Any, ...]:
        needed = self.bytes_per_input * (self.m + self.n) * self.k + self.bytes_per_output * self.m * self.n
        self._bench.require_memory(**{"gpu" if self._bench.gpu else "host": needed})
        return self._generate(self.xp.random.default_rng(0))

    @property
    def a(self) -> Any:
        return self.matrices[0]

    @property
    def b(self) -> Any:
        return self.matrices[1]

    def _generate(self, random: Any) -> tuple[Any, ...]:
        raise NotImplementedError

    def _distance(self, output: Any, reference: Any) -> Any:
        assert output is not None, "the variant returned None: return its output"
        output = self.xp.asarray(output)
        assert output.shape == reference.shape, f"the output has shape {output.shape}, not {reference.shape}"
        difference = output - reference
        return self.xp.abs(difference, out=difference)


class HalfProblem(Problem):
    """D = alpha AB + beta C in FP16, on entries that are uniform in [-1, 1]."""

    alpha, beta = 0.7, 0.3
    bytes_per_input, bytes_per_output = 6, 20

    @property
    def half_sums(self) -> bool:
        return self._bench.params["accumulate"] == "fp16"

    @property
    def c(self) -> Any:
        return self.matrices[2]

    def _generate(self, random: Any) -> tuple[Any, ...]:
        shapes = (self.m, self.k), (self.k, self.n), (self.m, self.n)
        return tuple((random.random(shape, np.float32) * 2 - 1).astype(np.float16) for shape in shapes)

    @cached_property
    def reference(self) -> Any:
        """In FP32, whose error is a thousandth of FP16's rounding."""
        product = self.a.astype(np.float32) @ self.b.astype(np.float32)
        product *= self.alpha
        product += np.float32(self.beta) * self.c.astype(np.float32)
        return product

    @property
    def tolerance(self) -> float:
        """Twice the rounding of the output, and the random walk of an FP16 sum's roundings."""
        return 2**-10 * (1 + (math.sqrt(self.k / 32) + 1 if self.half_sums else 0))

    def error(self, output: Any) -> float:
        """The largest difference over the largest entry, or over a typical one if all have cancelled."""
        typical = self.alpha * math.sqrt(self.k) / 3
        largest = max(float(abs(self.reference).max()), typical)
        return float(self._distance(output, self.reference).max()) / largest


class SingleProblem(Problem):
    """C = AB in FP32."""

    bytes_per_input, bytes_per_output = 16, 36

    def new_output(self) -> Any:
        return self.xp.empty((self.m, self.n), np.float32)

    def _generate(self, random: Any) -> tuple[Any, ...]:
        m, n, k, kind = self.m, self.n, self.k, self._bench.params["inputs"]
        if kind == "ratios":
            i, depth, j = (self.xp.arange(size, dtype=np.float32) for size in (m, k, n))
            return (i[:, None] + 5) / (depth + 8), depth[:, None] / (j + 1)

        def magnitudes(shape: tuple[int, int], decades: int) -> Any:
            return np.float32(10) ** ((random.random(shape, np.float32) - 0.5) * decades)

        a, b = random.standard_normal((m, k), np.float32), random.standard_normal((k, n), np.float32)
        if kind == "wide":
            for matrix, lines in ((a, (m, 1)), (b, (1, n))):
                matrix *= magnitudes(matrix.shape, DECADES_WITHIN)
                matrix *= magnitudes(lines, DECADES_BETWEEN)
        return a, b

    @cached_property
    def reference(self) -> tuple[Any, Any]:
        """AB and |A||B| in float64."""
        xp, a, b = self.xp, self.a.astype(np.float64), self.b.astype(np.float64)
        product = a @ b
        bound = xp.abs(a, out=a) @ xp.abs(b, out=b)
        return product, xp.maximum(bound, np.finfo(np.float32).tiny, out=bound)

    @property
    def tolerance(self) -> float:
        """Roundings add up as a random walk, and `normal` sums shrink against |A||B| just as fast. The terms
        of `ratios` are nearly equal, so a plain FP32 sum can round them all the same way."""
        growth = {"normal": 0, "wide": math.sqrt(self.k) / 4, "ratios": self.k / 32}
        return 2**-20 * (1 + growth[str(self._bench.params["inputs"])])

    def error(self, output: Any) -> float:
        """max |C - AB| / (|A||B|)."""
        product, bound = self.reference
        distance = self._distance(output, product)
        distance /= bound
        return float(distance.max())
