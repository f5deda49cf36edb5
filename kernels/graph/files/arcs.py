"""What every reader gives, and the checks that all share. A fault in a file is a ValueError."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..structure import MAX_ARCS, MAX_VERTICES


@dataclass(frozen=True)
class Arcs:
    """A file's arcs as it lists them, numbered from 0."""

    vertices: int
    sources: Any
    targets: Any
    weights: Any = None


def check_size(vertices: int, arcs: int) -> None:
    if not (0 <= vertices <= MAX_VERTICES and 0 <= arcs <= MAX_ARCS):
        raise ValueError(
            f"it has {vertices} vertices and {arcs} arcs; the limits are {MAX_VERTICES} and {MAX_ARCS}"
        )


def misfit(promised: int, found: int) -> str:
    return "cut off" if found < promised else "too long"


def checked(vertices: int, sources: Any, targets: Any, weights: Any = None, first_id: int = 0) -> Arcs:
    check_size(vertices, len(sources))
    for ends in (sources, targets):
        if (outside := (ends < first_id) | (ends >= vertices + first_id)).any():
            raise ValueError(
                f"arc {outside.argmax() + 1} names vertex {ends[outside.argmax()]}, "
                f"outside {first_id} to {vertices + first_id - 1}"
            )
    if weights is not None:
        if (unfit := ~(np.abs(weights) <= np.finfo(np.float32).max)).any():
            raise ValueError(f"arc {unfit.argmax() + 1} has the weight {weights[unfit.argmax()]}")
        weights = np.array(weights, np.float32)
    sources, targets = (np.array(ends, np.int32) - first_id for ends in (sources, targets))
    return Arcs(vertices, sources, targets, weights)
