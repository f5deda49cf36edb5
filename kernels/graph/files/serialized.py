"""The binary rows of the GAP Benchmark Suite and of hetero-compute."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..structure import MAX_ARCS, pack
from .arcs import Arcs, check_size, checked, misfit


@dataclass(frozen=True)
class _Layout:
    name: str
    header: Any
    entry: Any
    stray_bytes_per_arc: int = 0

    def length(self, header: Any) -> int:
        copies = 2 if self.is_directed(header) else 1
        arcs = int(header["arcs"])
        rows = 8 * (int(header["vertices"]) + 1) + np.dtype(self.entry).itemsize * arcs
        return int(np.dtype(self.header).itemsize + copies * rows + self.stray_bytes_per_arc * arcs)

    @staticmethod
    def is_directed(header: Any) -> bool | None:
        return bool(header["directed"]) if "directed" in header.dtype.names else None


_GAP = [("directed", "u1"), ("arcs", "<i8"), ("vertices", "<i8")]
_HETERO = [("vertices", "<i4"), ("arcs", "<i8")]
_VERTEX = [("vertex", "<i4")]
_LAYOUTS = {
    ".sg": (_Layout("GAP", _GAP, _VERTEX), _Layout("hetero-compute", _HETERO, _VERTEX, 4)),
    ".wsg": (
        _Layout("GAP", _GAP, [*_VERTEX, ("weight", "<i4")]),
        _Layout("hetero-compute", _HETERO, [*_VERTEX, ("weight", "<f4")]),
    ),
}


def _find_layout(content: Any, suffix: str) -> tuple[_Layout, Any]:
    fault = f"it does not start like a {suffix} file of GAP or hetero-compute with at most {MAX_ARCS} arcs"
    for layout in _LAYOUTS[suffix]:
        start = np.dtype([*layout.header, ("first_offset", "<i8")])
        if len(content) < start.itemsize:
            fault = "it is cut off inside its header"
            continue
        header = np.frombuffer(content, start, 1)[0]
        if header["first_offset"] or header["vertices"] <= 0 or not 0 <= header["arcs"] <= MAX_ARCS:
            continue
        if (length := layout.length(header)) == len(content):
            return layout, header
        fault = (
            f"it is {misfit(length, len(content))}: as a {layout.name} {suffix} file of "
            f"{header['vertices']} vertices and {header['arcs']} arcs "
            f"it takes {length} bytes, not {len(content)}"
        )
    raise ValueError(fault)


def _read_rows(content: Any, at: int, layout: _Layout, header: Any) -> tuple[Arcs, int]:
    """The arcs of the compressed rows at byte `at`, and the byte after them."""
    vertices, arcs = int(header["vertices"]), int(header["arcs"])
    check_size(vertices, arcs)
    offsets = np.frombuffer(content, "<i8", vertices + 1, at)
    if offsets[0] != 0 or offsets[-1] != arcs or (offsets[1:] < offsets[:-1]).any():
        raise ValueError(f"its offsets do not rise from 0 to its {arcs} arcs")
    entries = np.frombuffer(content, layout.entry, arcs, at + offsets.nbytes)
    sources = np.repeat(np.arange(vertices, dtype=np.int32), np.diff(offsets))
    weights = entries["weight"] if "weight" in (entries.dtype.names or ()) else None
    return checked(vertices, sources, entries["vertex"], weights), at + offsets.nbytes + entries.nbytes


def read_serialized(path: Path) -> Arcs:
    content = np.memmap(path, mode="r")
    layout, header = _find_layout(content, path.suffix.lower())
    arcs, end = _read_rows(content, np.dtype(layout.header).itemsize, layout, header)
    if (directed := layout.is_directed(header)) is not None:
        incoming = _read_rows(content, end, layout, header)[0] if directed else arcs
        forward, backward = pack(arcs.sources, arcs.targets), pack(incoming.targets, incoming.sources)
        if (np.sort(forward) != np.sort(backward)).any():
            raise ValueError(
                "its in-edges do not match its out-edges"
                if directed
                else "it is marked undirected, but some arcs have no opposite"
            )
    return arcs
