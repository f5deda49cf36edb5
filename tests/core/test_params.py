import pytest
from hypothesis import given
from hypothesis import strategies as st

from warpboard.errors import InputError
from warpboard.params import apply_overrides, format_value, normalise, parse_overrides, parse_value, value_key


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e8", 10**8),
        ("4096.0", 4096),
        ("2^20", 2**20),
        ("0.5", 0.5),
        ("True", True),
        ("007", "007"),
        ("nan", "nan"),
    ],
)
def test_values(text, value):
    parsed = parse_value(text)
    assert (parsed, type(parsed)) == (value, type(value))


@given(st.booleans() | st.integers(-(2**62), 2**62) | st.floats(allow_nan=False, allow_infinity=False))
def test_a_written_value_reads_back(value):
    assert value_key(parse_value(format_value(normalise(value)))) == value_key(value)


def test_overrides_replace_their_own_params_only():
    grid = [{"m": size, "n": size, "dtype": dtype} for size in (1, 2) for dtype in "ab"]
    overrides = parse_overrides(["m,n=3x4", "m,n=5x6", "dtype=c", "absent=1,2"])
    assert apply_overrides(grid, overrides) == [
        {"m": 3, "n": 4, "dtype": "c"},
        {"m": 5, "n": 6, "dtype": "c"},
    ]


@pytest.mark.parametrize("assignments", [["n"], ["=1"], ["m,n=1"], ["n=1,"], ["m,n=1x2", "n=3"]])
def test_bad_overrides(assignments):
    with pytest.raises(InputError, match="--param"):
        parse_overrides(assignments)
