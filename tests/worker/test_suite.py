import numpy as np
import pytest

from warpboard import Bench, InputError, Suite
from warpboard.worker.request import Request
from warpboard.worker.rig import Rig


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"n": 4}}, r"write \[4\]"),
        ({"params": {"dtype": "float32"}}, "takes a list"),
        ({"params": {"dtype": [np.float32]}}, "a string or a boolean"),
        ({"params": [{"shape": (2, 3)}]}, "param shape"),
        ({"defaults": {"alpha": float("nan")}}, "finite"),
        ({"presets": {"fast": {}}}, "known: full, quick"),
        ({"name": print}, "brackets"),
    ],
)
def test_a_mistaken_declaration_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        Suite("mine").benchmark(**options)(print)


def test_numpy_numbers_serve_as_params():
    suite = Suite("mine")
    suite.benchmark("b", params={"n": 2 ** np.arange(2)})(print)
    assert repr(suite.benchmarks["b"].grid("quick", {})) == "[{'n': 1}, {'n': 2}]"


@pytest.mark.parametrize(("work", "known"), [({"flop": 1}, "flops"), ({"ceiling": "fp16"}, "fp16-tensor")])
def test_misspelt_work_is_refused(work, known):
    with pytest.raises(InputError, match=known):
        Bench(Rig(Request()), "quick", {}, {}).work(**work)


def test_a_result_in_place_of_a_function_is_refused():
    with pytest.raises(InputError, match="not its result"):
        Bench(Rig(Request()), "quick", {}, {}).variant("eager", np.ones(3))


def test_a_benchmark_times_a_call_of_its_own():
    bench, calls = Bench(Rig(Request()), "quick", {}, {}), []
    assert bench.time(lambda: calls.append(1), on="cpu", samples=3) > 0
    assert len(calls) == 1 + 3
