"""A suite that needs no GPU: warpboard run docs/examples/norm.py"""

import math

import numpy as np

from warpboard import Suite

suite = Suite("mine")


@suite.benchmark(params={"n": [2**12, 2**16, 2**20]}, baseline="squares")
def norm(bench, n):
    x = np.random.default_rng(0).random(n)
    bench.work(flops=2 * n, bytes=x.nbytes)
    bench.expect(math.sqrt(math.fsum(x * x)), rtol=1e-12)
    bench.variant("squares", lambda: np.sqrt((x * x).sum()), on="cpu")
    bench.variant("fused", lambda: np.sqrt(np.einsum("i,i", x, x)), on="cpu")
