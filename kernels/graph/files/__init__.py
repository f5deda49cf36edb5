"""Reads graph files. A header is held against the file's length before anything is allocated on its word."""

from collections.abc import Callable
from pathlib import Path

from warpboard import InputError

from .arcs import Arcs
from .serialized import read_serialized
from .text import read_dimacs, read_edge_list, read_matrix_market

READERS: dict[str, Callable[[Path], Arcs]] = {
    ".sg": read_serialized,
    ".wsg": read_serialized,
    ".el": read_edge_list,
    ".wel": read_edge_list,
    ".mtx": read_matrix_market,
    ".gr": read_dimacs,
}


def read_arcs(path: Path) -> Arcs:
    try:
        if not path.stat().st_size:
            raise ValueError("it is empty")
        arcs = READERS[path.suffix.lower()](path)
    except (ValueError, OSError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if not (arcs.sources != arcs.targets).any():
        raise InputError(f"cannot search {path}: it has no edge between two vertices")
    return arcs
