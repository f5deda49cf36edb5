"""What needs no GPU: the keys, the checks and the `cpu` variants."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from tests.support import measured
from warpboard import Bench
from warpboard.errors import Skip
from warpboard.kernels.common.arrays import SLICE_LENGTHS
from warpboard.kernels.primitives import BENCHMARKS, C_TYPES, KINDS, declare
from warpboard.kernels.primitives.keys import make_keys

N = 20_000


@pytest.fixture(autouse=True)
def several_slices(monkeypatch):
    monkeypatch.setitem(SLICE_LENGTHS, "numpy", N // 4)


def declared(name, dtype="float64", keys="integers", free_bytes=10**9):
    params = {"n": N, "dtype": dtype, "keys": keys}
    bench = Bench(SimpleNamespace(gpu=None, free_bytes=lambda side: free_bytes), "quick", params, {})
    declare(name, bench, **params)
    return bench


def passes(bench, output):
    try:
        return bench.expectation.reference(output) <= bench.expectation.rtol
    except AssertionError:
        return False


def test_every_cpu_case_passes_its_check():
    cases = [f"--param=dtype={dtype}" for dtype in C_TYPES] + [f"--param=keys={kind}" for kind in KINDS]
    results = measured("primitives", "--variant=cpu", "--iterations=1", "--param=n=1001", *cases)["results"]
    assert len(results) == len(BENCHMARKS) * len(C_TYPES) * len(KINDS)
    assert all(result["status"] == "ok" and "check" in result for result in results)


@pytest.mark.parametrize("dtype", C_TYPES)
def test_keys_are_what_their_kind_says(dtype):
    keys = {kind: make_keys(np, N, dtype, kind).astype(float) for kind in KINDS}
    half = 2.0 ** (8 * np.dtype(dtype).itemsize - 1)
    is_integer = dtype.startswith("int")
    for kind, distribution in {
        "integers": stats.uniform(0, 2**31),
        "sorted": stats.uniform(0, 2**31),
        "uniform": stats.uniform(-half, 2 * half) if is_integer else stats.uniform(),
        "normal": stats.norm(0, half / 16 if is_integer else 1),
    }.items():
        assert stats.kstest(keys[kind], distribution.cdf).pvalue > 0.001, kind
    assert (keys["integers"] % 1 == 0).all()
    assert (np.diff(keys["sorted"]) >= 0).all()
    assert len(set(keys["few"])) == 16
    assert keys["zipf"].min() == 1 and (keys["zipf"] == 1).mean() == pytest.approx(1 - 2**-0.25, abs=0.01)


def test_the_sort_check_wants_order_and_the_same_keys():
    bench = declared("sort", keys="normal")
    right = np.sort(bench.inputs.host)
    assert passes(bench, right)
    across_slices = N // 4 - 1
    for at, values in (
        (7, right[[8, 7]]),
        (across_slices, right[[across_slices + 1, across_slices]]),
        (7, right[[7, 7]]),
        (N - 2, [right[-2], np.nan]),
    ):
        wrong = right.copy()
        wrong[at : at + 2] = values
        assert not passes(bench, wrong)
    assert not passes(bench, right[:-1])


def test_an_int64_sum_that_wrapped_is_wrong():
    bench = declared("sum", "int64", "uniform")
    keys = bench.inputs.host
    assert abs(sum(keys.tolist())) > 2**63
    assert not passes(bench, keys.sum())
    assert passes(bench, (keys.sum(), (keys >> 32).sum()))


@pytest.mark.parametrize("dtype", C_TYPES)
@pytest.mark.parametrize("kind", KINDS)
def test_count_if_tells_above_five_from_its_neighbours(dtype, kind):
    bench = declared("count_if", dtype, kind)
    keys = bench.inputs.host
    assert passes(bench, (keys > 5).sum())
    for wrong in (keys >= 5, keys >= (7 if dtype.startswith("int") else 5.001), keys > 0):
        assert not passes(bench, wrong.sum())


@pytest.mark.parametrize("name", ["sum", "max"])
def test_a_reduction_that_misses_a_key_is_wrong(name):
    bench = declared(name)
    keys, reduce = bench.inputs.host, getattr(np, name)
    assert passes(bench, reduce(keys))
    assert not passes(bench, reduce(np.delete(keys, keys.argmax())))
    assert not passes(bench, np.float64("nan"))


def test_transform_wraps_integers_and_rounds_their_thirds_down():
    bench = declared("transform", "int32", "uniform")

    def wrapped(third):
        return np.array([(x * x + third(x)) % 2**32 for x in bench.inputs.host.tolist()]).astype("int32")

    assert passes(bench, wrapped(lambda x: x // 3))
    assert not passes(bench, wrapped(lambda x: int(x / 3)))


@pytest.mark.parametrize("spoilt", [np.nan, 0])
def test_one_wrong_element_fails_transform(spoilt):
    bench = declared("transform", "float32", "normal")
    output = bench.inputs.host**2 + bench.inputs.host / 3
    assert passes(bench, output)
    output[-1] = spoilt
    assert not passes(bench, output)


def test_a_size_that_does_not_fit_is_skipped():
    (cpu,) = (variant for variant in declared("sort", free_bytes=N).variants.values() if variant.on == "cpu")
    with pytest.raises(Skip, match="memory"):
        cpu.prepare()
