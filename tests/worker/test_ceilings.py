import pytest

from tests.support import make_result
from warpboard.document import Device, Result
from warpboard.worker.ceilings import Ceilings, nominal_ceilings
from warpboard.worker.request import Request

H100 = Device(
    name="H100",
    properties={
        **{"sm_count": 132, "compute_capability": "9.0", "l2_bytes": 50e6, "max_sm_clock_mhz": 1980},
        **{"max_memory_clock_mhz": 2619, "memory_bus_bits": 5120},
    },
)


def review(rate, request=None, device=H100, kind="bytes", amount=1e10, cache="cold", **fields):
    data = make_result(time=amount / rate, work={kind: amount}, conditions={"cache": cache}, **fields)
    return (Ceilings(device, request or Request()).review(Result(**data)).flags or {}).get("over-ceiling")


def test_nominal_ceilings_match_the_data_sheet():
    found = nominal_ceilings(H100)
    assert (found["copy"], found["fp32"]) == pytest.approx((3.35e12, 67e12), rel=0.01)


def test_a_measured_ceiling_replaces_the_nominal_one_in_later_runs():
    assert "nominal copy" in review(3.8e12)
    assert not review(3.4e12)
    for rate in (3e12, 1e12):
        review(rate, suite="ceilings", benchmark="copy")
    assert "measured copy ceiling of 3.00 TB/s" in review(3.4e12)
    assert not review(3.25e12)
    assert not review(3.4e12, device=H100.model_copy(update={"machine": "another card"}))


@pytest.mark.parametrize(
    "doubt", [{"request": Request(overrides={("bytes",): [(16,)]})}, {"flags": {"shared": "with others"}}]
)
def test_a_doubtful_ceiling_is_not_kept(doubt):
    review(1e9, suite="ceilings", benchmark="copy", **doubt)
    assert not review(3e12)


def test_each_variant_meets_its_own_ceiling():
    assert review(1e14, kind="flops", ceiling="fp32")
    assert not review(1e14, kind="flops", ceiling="fp16-tensor")
    assert not review(1e14, kind="flops")


def test_data_in_the_cache_may_go_faster():
    assert not review(9e12, amount=2e7, cache="hot")
    assert review(9e12, amount=1e10, cache="hot")
    assert not review(5e12, amount=2e7, ceiling="copy"), "a cold cache takes in the writes"
    assert review(5e12, amount=2e7, ceiling="read")
