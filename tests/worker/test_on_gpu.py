"""What only a GPU can show. Bounds are wide: they tell a seen kernel from an unseen one."""

import itertools
import textwrap
import time

import numpy as np
import pytest

from tests.support import ROOT, measured
from warpboard import measure

pytestmark = pytest.mark.gpu
TIMERS = ["auto", "events"]
CYCLES = 400_000


@pytest.fixture(scope="module")
def spin():
    import cupy

    kernel = cupy.RawKernel((ROOT / "benchmarks/spin.cu").read_text(), "spin")
    return lambda cycles=CYCLES: kernel((1,), (1,), (np.int64(cycles),))


@pytest.fixture
def side_stream():
    import cupy

    return cupy.cuda.Stream(non_blocking=True)


@pytest.mark.parametrize("timer", TIMERS)
def test_gaps_between_launches_stay_out_on_any_stream(spin, side_stream, timer):
    def twice():
        spin()
        time.sleep(0.002)
        spin()

    def aside():
        with side_stream:
            twice()

    def forked():
        spin(CYCLES // 4)
        aside()

    once = measure(spin, timer=timer).time
    for call in (twice, aside, forked):
        found = measure(call, timer=timer)
        assert found.result["conditions"]["timer"] != "wall"
        assert found.time == pytest.approx(2 * once, rel=0.1)


def test_an_older_driver_gives_work_on_an_unnamed_stream_the_wall_clock(spin, side_stream, monkeypatch):
    from warpboard.worker.rig import open_card

    def aside():
        with side_stream:
            spin()

    monkeypatch.setattr(open_card()[0], "all_streams", None)
    assert "other-stream" in measure(aside, timer="events").result["flags"]
    assert measure(aside, timer="events", stream=side_stream).result["conditions"]["timer"] == "events"
    assert measure(spin, timer="events").result["conditions"]["timer"] == "events"


@pytest.mark.parametrize("timer", TIMERS)
@pytest.mark.parametrize("period", [1, 9])
def test_a_call_that_synchronises_gets_the_wall_clock(spin, timer, period):
    import cupy

    calls = itertools.count(1)

    def call():
        spin()
        if next(calls) % period == 0:
            cupy.cuda.runtime.deviceSynchronize()

    assert measure(call, timer=timer).result["protocol"]["wall_clock_because"] == "synchronises"


@pytest.mark.parametrize("timer", TIMERS)
def test_a_call_without_device_work_is_flagged(timer):
    assert "no-device-work" in measure(lambda: sum(range(100)), timer=timer).result["flags"]


@pytest.mark.parametrize("timer", TIMERS)
def test_reset_stays_outside_the_clock(spin, side_stream, timer):
    def reset():
        with side_stream:
            spin(4 * CYCLES)

    assert measure(spin, reset=reset, timer=timer).time == pytest.approx(measure(spin).time, rel=0.1)


def test_telemetry_energy_and_memory():
    import cupy

    x = cupy.ones(2**26, cupy.float32)
    found = measure(lambda: x + x, energy=True)
    telemetry = found.result["telemetry"]
    assert telemetry.keys() >= {"sm_clock_mhz", "power_w", "temperature_c", "peak_memory_bytes"}
    assert telemetry["call_memory_bytes"] == x.nbytes
    assert 1 < found.result["metrics"]["energy"]["value"] / found.time < 2000


def test_a_tensor_that_was_never_written_is_wrong():
    torch = pytest.importorskip("torch")
    x = torch.rand(4096, device="cuda")
    expected = (2 * x).cpu()
    assert measure(lambda: 2 * x, expect=expected).result["check"]["error"] == 0
    with pytest.raises(AssertionError, match="nan"):
        measure(lambda: torch.empty_like(x), expect=expected)


def test_a_call_that_overwrites_the_reference_is_wrong():
    import cupy

    x = cupy.arange(1.0, 100)
    expected = 2 * x
    assert measure(lambda: x + x, expect=expected).result["check"]["error"] == 0
    with pytest.raises(AssertionError, match="the reference itself"):
        measure(lambda: cupy.multiply(x, 3, out=expected), expect=expected)


def test_faults_on_the_device_cost_one_result_each(tmp_path):
    path = tmp_path / "faults.py"
    path.write_text(
        textwrap.dedent("""
        import cupy as cp
        from warpboard import Suite
        suite = Suite("faults")
        stray = cp.RawKernel('extern "C" __global__ void f() { *(volatile int*)8 = 1; }', "f")

        @suite.benchmark(baseline="good")
        def double(bench):
            x = cp.arange(1000.0)
            bench.expect(2 * x.get())
            bench.variant("good", lambda: 2 * x)
            bench.variant("idle", lambda: cp.empty_like(x))
            bench.variant("greedy", lambda: cp.empty(2**44))
            bench.variant("stray", lambda: stray((1,), (1,), ()))
            bench.variant("waits", lambda: cp.asarray(2 * x.get()))
        """)
    )
    results = {result["variant"]: result for result in measured(path, expect=1)["results"]}
    statuses = {"good": "ok", "idle": "wrong", "greedy": "failed", "stray": "failed", "waits": "ok"}
    assert {name: result["status"] for name, result in results.items()} == statuses
    assert "OutOfMemory" in results["greedy"]["message"]
    assert "illegal" in results["stray"]["message"].lower()
    assert "wall" in results["good"]["metrics"]


@pytest.mark.parametrize("example", ["double", "my_hgemm", "torch_softmax"])
def test_the_examples_of_the_docs(example):
    if example.startswith("torch"):
        pytest.importorskip("triton")
    results = measured(ROOT / f"docs/examples/{example}.py")["results"]
    assert {result["status"] for result in results} == {"ok"}


@pytest.mark.parametrize("timer", TIMERS)
def test_launches_that_block_get_the_wall_clock(monkeypatch, timer):
    monkeypatch.setenv("CUDA_LAUNCH_BLOCKING", "1")
    options = ("--variant", "cupy", "--param", "n=100", "--timer", timer)
    (result,) = measured(ROOT / "docs/examples/double.py", *options)["results"]
    assert result["conditions"]["timer"] == "wall"
