"""Sort, reductions and an elementwise pass, with the cost of the copies. After tishden/gpu_benchmark."""

from collections.abc import Callable
from functools import partial

from warpboard import Bench, Suite

from . import checks, variants
from .dtypes import C_TYPES
from .inputs import Inputs
from .keys import KINDS

suite = Suite("primitives")

BENCHMARKS: dict[str, tuple[Callable[[Inputs], checks.Check], type[variants.Variants]]] = {
    "sort": (checks.check_sort, variants.Sort),
    "sum": (checks.check_sum, variants.Sum),
    "count_if": (checks.check_count_if, variants.CountIf),
    "max": (checks.check_max, variants.Max),
    "transform": (checks.check_transform, variants.Transform),
}


def declare(name: str, bench: Bench, n: int, dtype: str, keys: str, *, transfers: bool = True) -> None:
    check, variants_of = BENCHMARKS[name]
    inputs = bench.inputs = Inputs(bench, bench.size("n"), dtype, keys, straddle=name == "count_if")
    own = variants_of(bench, inputs, transfers)
    writes = isinstance(own, variants.ArrayVariants)
    bench.work(items=n, bytes=(2 if writes else 1) * inputs.nbytes, ceiling="copy" if writes else "read")
    bench.expect(check(inputs), rtol=checks.TOLERANCES.get((name, dtype), 0))
    for variant, factory in own.on_gpu().items():
        bench.prepare(variant, factory)
    bench.prepare("cpu", own.cpu, on="cpu")


for _name in BENCHMARKS:
    suite.benchmark(
        _name,
        params={"n": [1, *(10**power for power in range(2, 9)), 5 * 10**8]},
        presets={"quick": {"n": [100, 10**4, 10**6]}},
        defaults={"dtype": "float64", "keys": "integers"},
        choices={"dtype": tuple(C_TYPES), "keys": KINDS},
        baseline="cupy",
    )(partial(declare, _name))
