"""Sort, reductions and an elementwise pass, with the cost of the copies."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from warpboard import Bench, Call, Suite

suite = Suite("primitives")

# Each works on NumPy's and CuPy's arrays alike.
OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "sort": np.sort,
    "sum": np.sum,
    "count_if": lambda keys: np.count_nonzero(keys > 5),
    "max": np.max,
    "transform": lambda keys: keys * keys + keys / 3,
}


def _on_gpu(bench: Bench, operation: Callable[[Any], Any], host: Any) -> Call:
    import cupy

    bench.require_memory(gpu=6 * host.nbytes)
    keys = cupy.asarray(host)
    landing = operation(keys).get()
    return Call(
        lambda: operation(keys),
        upload=lambda: keys.set(host),
        download=lambda output: output.get(out=landing),
    )


def _declare(name: str, bench: Bench, n: int, dtype: str, keys: str) -> None:
    operation, n = OPERATIONS[name], bench.size("n")

    @cache
    def host() -> Any:
        bench.require_memory(host=6 * 8 * n)
        return np.random.default_rng(0).integers(2**31, size=n).astype(dtype)

    @cache
    def reference() -> Any:
        return operation(host())

    def error(output: Any) -> float:
        found = output.get() if hasattr(output, "get") else output
        return float(np.max(np.abs(found - reference()) / np.maximum(np.abs(reference()), 1)))

    passes = 2 if name in ("sort", "transform") else 1
    bench.work(items=n, bytes=passes * 8 * n, ceiling="copy" if passes == 2 else "read")
    bench.expect(error, rtol=1e-12 if name in ("sum", "transform") else 0)
    bench.prepare("cupy", lambda: _on_gpu(bench, operation, host()))
    bench.prepare("cpu", lambda: partial(operation, host()), on="cpu")


for _name in OPERATIONS:
    suite.benchmark(
        _name,
        params={"n": [1, *(10**power for power in range(2, 9)), 5 * 10**8]},
        presets={"quick": {"n": [100, 10**4, 10**6]}},
        defaults={"dtype": "float64", "keys": "integers"},
        choices={"dtype": ("float64",), "keys": ("integers",)},
        baseline="cupy",
    )(partial(_declare, _name))
