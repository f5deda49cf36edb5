"""The kinds of keys. Key i is a hash of i, so NumPy and CuPy make the same ones, a slice at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..common.arrays import scramble, slices

KINDS = ("integers", "uniform", "normal", "sorted", "few", "zipf")
THRESHOLD = 5
WHOLE_NUMBERS = 2**31


def fills_int64(kind: str, dtype: str) -> bool:
    """Whether a sum of such keys can leave the range of int64."""
    return dtype == "int64" and kind in ("uniform", "normal")


def _fraction(words: Any, bits: int = 53) -> Any:
    return (words >> np.uint64(64 - bits)).astype(np.float64) * 2.0**-bits


def _draw(xp: Any, index: Any, n: int, dtype: Any, kind: str) -> Any:
    words = scramble(index)
    if kind == "uniform":
        return words if dtype.kind == "i" else _fraction(words, np.finfo(dtype).nmant + 1)
    if kind == "normal":
        radius = xp.sqrt(-2 * xp.log(1 - _fraction(words)))
        deviation = 2.0 ** (8 * dtype.itemsize - 5) if dtype.kind == "i" else 1.0
        return deviation * radius * xp.cos(2 * np.pi * _fraction(scramble(words)))
    shares: dict[str, Callable[[], Any]] = {
        "integers": lambda: _fraction(words),
        "sorted": lambda: (index.astype(np.float64) + _fraction(words, 16)) / n,
        "few": lambda: _fraction(scramble(words >> np.uint64(60))),
        "zipf": lambda: (1 - _fraction(words) * (1 - WHOLE_NUMBERS**-0.25)) ** -4 / WHOLE_NUMBERS,
    }
    return xp.floor(shares[kind]() * WHOLE_NUMBERS)


def make_keys(xp: Any, n: int, dtype: str, kind: str) -> Any:
    keys = xp.empty(n, dtype)
    for part in slices(n, xp):
        keys[part] = _draw(xp, xp.arange(part.start, part.stop, dtype=np.uint64), n, keys.dtype, kind)
    return keys


def straddle_threshold(keys: Any) -> None:
    """Put the threshold and its nearest neighbours among the keys, most kinds of which lie on one side."""
    at = keys.dtype.type(THRESHOLD)
    around = (
        (at - 1, at + 1) if keys.dtype.kind == "i" else (np.nextafter(at, 0 * at), np.nextafter(at, 2 * at))
    )
    for value, period in zip((*around, at), (11, 7, 13), strict=True):
        keys[period // 2 :: period] = value
