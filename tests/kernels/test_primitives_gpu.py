"""The kernels against NumPy, on sizes and keys that the suite itself does not use."""

import numpy as np
import pytest

from tests.support import measured
from warpboard.bench import Gpu
from warpboard.kernels.common.arrays import slices
from warpboard.kernels.primitives import BENCHMARKS, C_TYPES, KINDS, pipelined, streaming
from warpboard.kernels.primitives import sample_sort as sorting
from warpboard.kernels.primitives.keys import make_keys

pytestmark = pytest.mark.gpu
every_dtype = pytest.mark.parametrize("dtype", C_TYPES)


@pytest.fixture(scope="module")
def cupy():
    import cupy

    return cupy


@pytest.fixture(scope="module")
def gpu(cupy):
    facts = cupy.cuda.Device().attributes
    shared_bytes = facts["MaxSharedMemoryPerBlockOptin"]
    return Gpu("", 0, facts["MultiProcessorCount"], 0, shared_bytes, cupy.cuda.runtime.memGetInfo()[1], False)


def around(*edges):
    return sorted({edge + step for edge in edges for step in (-1, 0, 1)} - {0})


def poisoned(cupy, length, dtype):
    return cupy.asarray(np.full(length * np.dtype(dtype).itemsize, 0xFF, np.uint8).view(dtype))


def extremes(dtype):
    if dtype.startswith("int"):
        limits = np.iinfo(dtype)
        return np.array([limits.min, limits.min + 1, -1, 0, 1, limits.max - 1, limits.max], dtype)
    limits = np.finfo(dtype)
    positive = np.array([0, limits.smallest_subnormal, 1, limits.max, np.inf, np.nan], dtype)
    return np.concatenate([positive, -positive])


def awkward_keys(n, dtype):
    random = np.random.default_rng(n)
    any_bits = np.frombuffer(random.bytes(n * np.dtype(dtype).itemsize), dtype)
    even = make_keys(np, n, dtype, "integers")
    yield "any bits", any_bits
    yield "extremes", random.choice(extremes(dtype), n)
    yield "some extremes", np.where(random.random(n) < 0.01, random.choice(extremes(dtype), n), even)
    yield "descending", np.sort(even)[::-1].copy()
    yield "clusters", (even % 1000 * 10**6 + random.integers(50, size=n)).astype(dtype)
    for value in extremes(dtype)[[0, -1]]:
        yield f"all {value}", np.full(n, value)


def assert_sorts(cupy, gpu, keys, label):
    on_device, out = cupy.asarray(keys), poisoned(cupy, keys.size, keys.dtype)
    found = sorting.SampleSort(gpu, on_device, out)().get()
    assert np.array_equal(found, np.sort(keys), equal_nan=True), label
    # Equality overlooks the signs of zeros and the bits of NaNs.
    bits = f"u{keys.itemsize}"
    assert np.array_equal(np.sort(found.view(bits)), np.sort(keys.view(bits))), label
    assert on_device.get().tobytes() == keys.tobytes(), "the input was changed"


@every_dtype
@pytest.mark.parametrize("tuned_for", [1, 10**8, 10**9])
def test_sort_around_every_edge(cupy, gpu, dtype, tuned_for, monkeypatch):
    shape = sorting.shape_for(gpu, tuned_for, np.dtype(dtype).itemsize)
    monkeypatch.setattr(sorting, "shape_for", lambda *_: shape)
    edges = (1, 32, shape.leaf_items, 32 * shape.leaf_items, shape.threads, shape.leaf, 2 * shape.leaf)
    two_levels = shape.threads * shape.last_bucket
    for n in (*around(*edges, shape.tile, 2 * shape.tile, 5 * shape.tile), two_levels, two_levels + 1):
        assert_sorts(cupy, gpu, make_keys(np, n, dtype, "normal"), n)


@every_dtype
@pytest.mark.parametrize("n", [1000, 100_003, 2_100_007])
def test_sort_orders_any_keys_as_numpy_does(cupy, gpu, dtype, n):
    for label, keys in (*awkward_keys(n, dtype), *((kind, make_keys(np, n, dtype, kind)) for kind in KINDS)):
        assert_sorts(cupy, gpu, keys, label)


@pytest.mark.parametrize("dtype", ["float64", "int32"])
@pytest.mark.parametrize("bucket_sizes", [[50_000], [60_000, 9000, 2000]], ids=["oversized", "three levels"])
def test_sort_on_its_rare_paths(cupy, gpu, dtype, bucket_sizes, monkeypatch):
    monkeypatch.setattr(sorting, "bucket_sizes", lambda *_: bucket_sizes)
    for label, keys in awkward_keys(300_007, dtype):
        assert_sorts(cupy, gpu, keys, label)


def test_sort_in_the_shape_for_little_shared_memory(cupy):
    turing = Gpu("", 75, 40, 0, 64 * 1024, 0, False)
    for label, keys in awkward_keys(400_009, "float64"):
        assert_sorts(cupy, turing, keys, label)


def reduced(cupy, gpu, name, keys):
    out = poisoned(cupy, *streaming.result_type(name, keys.dtype.name))
    return streaming.reducer(gpu, name, keys.size, keys.dtype.name)(cupy.asarray(keys), out).get().tolist()


@every_dtype
def test_reductions_and_transform_around_every_edge(cupy, gpu, dtype):
    itemsize = np.dtype(dtype).itemsize
    small, large = (streaming.reduction_shape(n, itemsize) for n in (1, 10**9))
    whole_grid = large.tile * streaming.THREADS_PER_SM // large.threads * gpu.sm_count
    edges = (1, small.width, small.threads, small.tile // small.loads, small.tile, streaming.FEW_KEYS)
    for n in around(*edges, streaming.FEW_KEYS + large.tile // large.loads, whole_grid):
        # Small whole numbers add up exactly in every type, so one lost key shows.
        keys = np.random.default_rng(n).integers(-20, 20, n).astype(dtype)
        keys[-1] = 21
        assert reduced(cupy, gpu, "sum", keys)[0] == keys.sum(dtype=float), n
        assert reduced(cupy, gpu, "count_if", keys) == [(keys > 5).sum()], n
        assert reduced(cupy, gpu, "max", keys - 100) == [-79], n
        found = streaming.transformer(n, dtype)(cupy.asarray(keys), poisoned(cupy, n, dtype)).get()
        third = keys // 3 if dtype.startswith("int") else keys / 3
        assert np.allclose(found, keys * keys + third, rtol=1e-6, atol=0), n


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integer_sums_do_not_overflow(cupy, gpu, dtype):
    for value in extremes(dtype).tolist():
        total, *upper = reduced(cupy, gpu, "sum", np.full(100_001, value, dtype))
        if upper:
            total = (upper[0] << 32) + (total - (upper[0] << 32)) % 2**64
        assert total == 100_001 * value


@every_dtype
def test_max_of_extremes(cupy, gpu, dtype):
    lowest = -np.inf if dtype.startswith("float") else np.iinfo(dtype).min
    for value in extremes(dtype):
        keys = np.full(100_001, lowest, dtype)
        keys[54_321] = value
        assert np.array_equal(reduced(cupy, gpu, "max", keys), [value], equal_nan=True)


def test_pipelines_around_the_edges_of_chunks(gpu, monkeypatch):
    monkeypatch.setattr(pipelined, "LEAST_CHUNK_BYTES", 4096)
    monkeypatch.setattr(pipelined, "MOST_CHUNK_BYTES", 4096)
    for n in around(1, 1024, 100 * 1024):
        keys, landing = np.empty(n, "int32"), np.empty(n, "int32")
        total = pipelined.pipelined_reduction(gpu, "sum", keys)
        transform, sort = (
            pipelined.pipelined_transform(keys, landing),
            pipelined.pipelined_sort(gpu, keys, landing),
        )
        # New keys for each call, so that nothing left in a buffer can pass.
        for seed in range(2):
            keys[:] = np.random.default_rng(seed).integers(-(2**31), 2**31, n)
            assert total().tolist() == [keys.sum()]
            assert np.array_equal(transform(), keys * keys + keys // 3)
            assert np.array_equal(sort(), np.sort(keys))


def test_beyond_two_to_the_31_elements(cupy, gpu):
    n = 2**31 + 12_345
    if cupy.cuda.runtime.memGetInfo()[0] < 13 * n:
        pytest.skip("needs 28 GB of GPU memory")
    # Every whole number from -12,345 on, once, in the order of a stride that is prime to n.
    keys, out = cupy.empty(n, "int32"), cupy.zeros(n, "int32")
    for part in slices(n, cupy):
        keys[part] = cupy.arange(part.start, part.stop) * 1_000_000_007 % n - 12_345
    assert reduced(cupy, gpu, "sum", keys) == [n * (n - 1) // 2 - 12_345 * n]
    assert reduced(cupy, gpu, "count_if", keys) == [2**31 - 6]
    assert reduced(cupy, gpu, "max", keys) == [2**31 - 1]
    sorting.SampleSort(gpu, keys, out)()
    assert all((out[part] == cupy.arange(part.start, part.stop) - 12_345).all() for part in slices(n, cupy))
    streaming.transformer(n, "int32")(keys, out)
    assert all((out[part] == keys[part] * keys[part] + keys[part] // 3).all() for part in slices(n, cupy))


def test_every_variant_runs_and_offloads_carry_their_phases():
    results = measured("primitives", "--iterations=1", "--param=n=3000001", "--param=keys=normal")["results"]
    assert len(results) == 4 * len(BENCHMARKS) + 1
    for result in results:
        if result["variant"] == "cub" and result["status"] == "skipped":
            continue
        phases = {"cpu": {"time"}, "pipelined": {"time", "total"}}.get(
            result["variant"], {"h2d", "d2h", "total"}
        )
        assert result["status"] == "ok" and result["metrics"].keys() >= phases
