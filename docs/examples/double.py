"""A first suite: warpboard run docs/examples/double.py"""

import cupy as cp

from warpboard import Suite

suite = Suite("mine")


@suite.benchmark(params={"n": [2**20, 2**24]}, baseline="cupy")
def double(bench, n):
    x = cp.random.rand(n)
    host = x.get()
    bench.work(items=n, bytes=16 * n)
    bench.expect(2 * host, rtol=1e-12)
    bench.variant("cupy", lambda: 2 * x)
    bench.variant("numpy", lambda: 2 * host, on="cpu")
