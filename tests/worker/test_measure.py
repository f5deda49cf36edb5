import numpy as np
import pytest

from warpboard import InputError, measure

X = np.arange(1.0, 1001)


def test_a_measurement_has_samples_rates_and_a_summary():
    found = measure(lambda: 2 * X, expect=X + X, iterations=5, bytes=16_000, on="cpu")
    assert (len(found.samples), found.time) == (5, sorted(found.samples)[2])
    assert found.rates == {"bytes": 16_000 / found.time}
    assert repr(found).endswith("B/s (median of 5, wall)")


def test_reset_restores_an_input_before_every_call():
    keys, firsts = np.empty_like(X), set()

    def sort_in_place():
        firsts.add(keys[0])
        keys.sort()
        return keys

    measure(sort_in_place, reset=lambda: np.copyto(keys, X[::-1]), expect=X, on="cpu")
    assert firsts == {1000}


@pytest.mark.parametrize("lazy", [lambda: np.empty_like(X), lambda: X, lambda: X[:]])
def test_an_output_that_the_call_did_not_write_is_wrong(lazy):
    expected = X.copy()
    measure(X.copy, expect=expected, on="cpu")  # Leaves the right answer in freed memory.
    with pytest.raises(AssertionError, match="values differ"):
        measure(lazy, expect=expected, on="cpu")
    assert np.array_equal(X, expected)


def test_a_call_that_overwrites_the_reference_is_wrong():
    expected = 2 * X
    with pytest.raises(AssertionError, match="the reference itself"):
        measure(lambda: np.multiply(X, 3, out=expected)[:], expect=expected, on="cpu")


def test_a_slow_call_is_timed_while_it_is_checked(monkeypatch):
    monkeypatch.setattr("warpboard.worker.trial.SLOW_CPU_SECONDS", 0)
    calls = []
    measure(lambda: calls.append(1) or 1, expect=1, iterations=3, on="cpu")
    assert len(calls) == 1 + 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cache": "warm"}, "cold, hot"),
        ({"flop": 1}, "'flop'"),
        ({"iterations": 0}, "between"),
        ({"on": "x"}, "cpu"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        measure(int, **options)
