import pytest

from tests.support import measured


def test_the_quick_preset_is_right_on_this_machine():
    results = measured("--iterations", 1)["results"]
    assert {result["status"] for result in results} <= {"ok", "skipped"}
    checked = {result["benchmark"] for result in results if "check" in result}
    assert checked >= {"sort", "sum", "count_if", "max", "transform"}


@pytest.mark.gpu
def test_gpu_results_carry_their_transfers():
    (result,) = measured("primitives", "--benchmark", "sum", "--variant", "cupy", "--param", "n=1e6")[
        "results"
    ]
    assert result["metrics"].keys() >= {"time", "h2d", "d2h", "total"}
