from warpboard.baseline import baseline_speedups
from warpboard.units import format_quantity


def result(variant, params=None, status="ok", protocol=None, **seconds):
    metrics = {name: {"unit": "s", "value": value} for name, value in seconds.items()}
    case = {"suite": "s", "benchmark": "b", "variant": variant, "params": params or {}, "device": "gpu0"}
    return case | {"status": status, "baseline": "base", "metrics": metrics, "protocol": protocol}


def test_a_baseline_matches_on_shared_params():
    results = [
        result("base", {"n": 1}, time=4),
        result("ours", {"n": 1, "blocks": 8}, time=2),
        result("ours", {"n": 2, "blocks": 8}, time=2),
        result("bad", {"n": 1}, "wrong", time=1),
    ]
    assert baseline_speedups(results) == [1, 2, None, None]


def test_ratios_use_the_clock_that_is_fair_to_both():
    results = [
        result("base", time=1, wall=6, total=20),
        result("waits", time=3, wall=3),
        result("copies", protocol={"end_to_end": True}, time=5, total=5),
    ]
    assert baseline_speedups(results) == [1, 2, 4]


def test_quantities_have_three_digits():
    shown = [
        format_quantity(*pair)
        for pair in ((2.75e-6, "s"), (0.99999e-3, "s"), (6.74e14, "FLOP/s"), (None, "s"))
    ]
    assert shown == ["2.75 µs", "1.00 ms", "674 TFLOP/s", ""]
