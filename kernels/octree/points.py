"""Seeded point clouds, and the user's own from a .npy file."""

from pathlib import Path
from typing import Any

import numpy as np

from warpboard import InputError

from .tree import SIDE

KINDS = ("uniform", "clustered")
CLUSTERS = 64
NARROWEST, WIDEST = 4, 64
LARGEST_COORDINATE = np.nextafter(np.float32(SIDE), np.float32(0))


def generate(kind: str, n: int) -> Any:
    random = np.random.default_rng(0)
    if kind == "uniform":
        points = random.random((n, 4), np.float32)
        points *= SIDE
    else:
        centres = random.uniform(0, SIDE, (CLUSTERS, 4)).astype(np.float32)
        deviations = np.geomspace(NARROWEST, WIDEST, CLUSTERS, dtype=np.float32)
        cluster = random.integers(CLUSTERS, size=n)
        points = random.standard_normal((n, 4), np.float32)
        points *= deviations[cluster, None]
        points += centres.take(cluster, axis=0)
        # Reflected, since clamping would pile points up on the faces.
        np.abs(points, out=points)
        np.minimum(points, 2 * LARGEST_COORDINATE - points, out=points)
    points[:, 3] = 1
    return points


def open_file(path: Path) -> Any:
    """The file's rows, mapped and not yet read."""
    try:
        rows = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"points is {', '.join(KINDS)} or a .npy file; {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is not a .npy file of numbers: {error}") from None
    if rows.dtype.kind not in "iuf" or rows.shape[1:] not in ((3,), (4,)) or not rows.size:
        raise InputError(
            f"{path} holds {rows.dtype} of shape {rows.shape}; points are rows of 3 or 4 real numbers"
        )
    return rows


def from_rows(path: Path, rows: Any) -> Any:
    """A cloud in other units is moved and scaled, all axes alike, to fill the cube."""
    coordinates = np.array(rows[:, :3], np.float64)
    if not (finite := np.isfinite(coordinates).all(axis=1)).all():
        raise InputError(f"{path}: row {finite.argmin()} has a coordinate that is NaN or infinite")
    if coordinates.min() < 0 or not 1 < coordinates.max() <= SIDE:
        coordinates /= 2  # So that no difference overflows.
        coordinates -= coordinates.min(axis=0)
        coordinates /= coordinates.max() or 1
        coordinates *= SIDE
    points = np.ones((len(rows), 4), np.float32)
    # Rounding to float32 must not carry a point into the next cell.
    points[:, :3] = np.minimum(np.floor(coordinates), SIDE - 1)
    return points
