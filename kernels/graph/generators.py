"""Seeded random graphs. Every device makes the same graph from the same params."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..common.arrays import scramble, slices

Edges = tuple[Any, Any]

#: Graph500's chances of the four quadrants, in hundredths.
QUADRANT_CHANCES = (57, 19, 19, 5)
LEVELS_PER_DRAW = 3


def _draws(part: slice, stream: int, xp: Any) -> Edges:
    """Two independent 32-bit numbers for each edge."""
    bits = scramble(xp.arange(part.start, part.stop, dtype=np.uint64) + np.uint64(stream << 40))
    return bits >> np.uint64(32), bits & np.uint64(2**32 - 1)


def _quadrant_table() -> Any:
    """The row bits above the column bits of several levels at once, each as often as its chance says."""
    one_level = np.repeat(np.array([0, 1, 2**32, 2**32 + 1]), QUADRANT_CHANCES)
    table = np.zeros(1, np.int64)
    for _ in range(LEVELS_PER_DRAW):
        table = (table[:, None] << 1 | one_level).ravel()
    return table


def kronecker(scale: int, degree: int, xp: Any) -> Edges:
    table = xp.asarray(_quadrant_table())
    new_ids = xp.asarray(np.random.default_rng(scale).permutation(2**scale).astype(np.int32))
    ends = xp.empty((2, degree << scale), np.int32)
    for part in slices(degree << scale, xp):
        cell: Any = 0
        for level in range(0, scale, 2 * LEVELS_PER_DRAW):
            for draw in _draws(part, level, xp):
                cell = (
                    cell << LEVELS_PER_DRAW
                    | table[(draw * np.uint64(len(table)) >> np.uint64(32)).view(np.int64)]
                )
        ends[0, part], ends[1, part] = new_ids[cell >> 32 & 2**scale - 1], new_ids[cell & 2**scale - 1]
    return ends[0], ends[1]


def uniform(scale: int, degree: int, xp: Any) -> Edges:
    ends = xp.empty((2, degree << scale), np.int32)
    for part in slices(degree << scale, xp):
        for side, draw in enumerate(_draws(part, 0, xp)):
            ends[side, part] = draw >> np.uint64(32 - scale)
    return ends[0], ends[1]


def grid(scale: int, degree: int, xp: Any) -> Edges:
    """A square, or two side by side, in which each vertex joins its four neighbours: `degree` is 2."""
    ids = xp.arange(2**scale, dtype=np.int32).reshape(2 ** (scale // 2), -1)
    return (
        xp.concatenate((ids[:, :-1].ravel(), ids[:-1].ravel())),
        xp.concatenate((ids[:, 1:].ravel(), ids[1:].ravel())),
    )


GENERATORS: dict[str, Callable[[int, int, Any], Edges]] = {
    "kronecker": kronecker,
    "uniform": uniform,
    "grid": grid,
}
