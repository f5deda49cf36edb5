"""Reads graph files. A header is held against the file's length before anything is allocated on its word."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from warpboard import InputError

from .structure import MAX_ARCS, MAX_VERTICES, pack


@dataclass(frozen=True)
class Arcs:
    """A file's arcs as it lists them, numbered from 0."""

    vertices: int
    sources: Any
    targets: Any
    weights: Any = None


def _check_size(vertices: int, arcs: int) -> None:
    if not (0 <= vertices <= MAX_VERTICES and 0 <= arcs <= MAX_ARCS):
        raise ValueError(
            f"it has {vertices} vertices and {arcs} arcs; the limits are {MAX_VERTICES} and {MAX_ARCS}"
        )


def _misfit(promised: int, found: int) -> str:
    return "cut off" if found < promised else "too long"


def _checked(vertices: int, sources: Any, targets: Any, weights: Any = None, first_id: int = 0) -> Arcs:
    _check_size(vertices, len(sources))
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
            f"it is {_misfit(length, len(content))}: as a {layout.name} {suffix} file of "
            f"{header['vertices']} vertices and {header['arcs']} arcs "
            f"it takes {length} bytes, not {len(content)}"
        )
    raise ValueError(fault)


def _read_rows(content: Any, at: int, layout: _Layout, header: Any) -> tuple[Arcs, int]:
    """The arcs of the compressed rows at byte `at`, and the byte after them."""
    vertices, arcs = int(header["vertices"]), int(header["arcs"])
    _check_size(vertices, arcs)
    offsets = np.frombuffer(content, "<i8", vertices + 1, at)
    if offsets[0] != 0 or offsets[-1] != arcs or (offsets[1:] < offsets[:-1]).any():
        raise ValueError(f"its offsets do not rise from 0 to its {arcs} arcs")
    entries = np.frombuffer(content, layout.entry, arcs, at + offsets.nbytes)
    sources = np.repeat(np.arange(vertices, dtype=np.int32), np.diff(offsets))
    weights = entries["weight"] if "weight" in (entries.dtype.names or ()) else None
    return _checked(vertices, sources, entries["vertex"], weights), at + offsets.nbytes + entries.nbytes


def _read_serialized(path: Path) -> Arcs:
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


def _open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def _table(lines: TextIO, weighted: bool, comments: tuple[str, ...], label: bool = False) -> tuple[Any, ...]:
    """The remaining lines' sources, targets and weights, after a one-letter `label` if they have one."""
    columns = [("label", "U1")] * label + [("source", "i8"), ("target", "i8")] + [("weight", "f8")] * weighted
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "loadtxt: input contained no data")
            table = np.loadtxt(lines, columns, comments=comments, ndmin=1)
    except ValueError as error:
        wanted = " ".join("a" if name == "label" else name.upper() for name, _ in columns)
        raise ValueError(f"each arc must be a line `{wanted}`: {str(error).partition('; use')[0]}") from None
    return table["source"], table["target"], table["weight"] if weighted else None


def _read_edge_list(path: Path) -> Arcs:
    with _open_text(path) as lines:
        sources, targets, weights = _table(lines, path.suffix.lower() == ".wel", ("#", "%"))
    vertices = int(max(sources.max(initial=0), targets.max(initial=0))) + 1
    return _checked(vertices, sources, targets, weights)


def _next_words(lines: TextIO, comment: str) -> list[str]:
    return next((line.split() for line in lines if line.strip()[:1] not in ("", comment)), [])


def _counts(words: list[str], how_many: int, line: str) -> list[int]:
    if len(words) != how_many or not all(word.isdecimal() for word in words):
        raise ValueError(f"the line `{line}` must come before the arcs")
    return [int(word) for word in words]


def _check_count(promised: int, found: int) -> None:
    if promised != found:
        raise ValueError(
            f"it is {_misfit(promised, found)}: its header promises {promised} arcs, not {found}"
        )


def _read_matrix_market(path: Path) -> Arcs:
    with _open_text(path) as lines:
        match _next_words(lines, "#"):
            case [banner, _, form, field, symmetry] if banner.lower() == "%%matrixmarket":
                form, field, symmetry = form.lower(), field.lower(), symmetry.lower()
            case _:
                raise ValueError("it must start with `%%MatrixMarket matrix coordinate FIELD SYMMETRY`")
        if form != "coordinate" or field == "complex" or symmetry not in ("general", "symmetric"):
            raise ValueError(
                f"a graph is a real coordinate matrix, general or symmetric, not {form} {field} {symmetry}"
            )
        rows, columns, count = _counts(_next_words(lines, "%"), 3, "ROWS COLUMNS ENTRIES")
        if rows != columns:
            raise ValueError(f"a graph's matrix is square, not {rows} by {columns}")
        _check_size(rows, count * (2 if symmetry == "symmetric" else 1))
        sources, targets, weights = _table(lines, field != "pattern", ("%",))
    _check_count(count, len(sources))
    if symmetry == "symmetric":
        sources, targets = np.concatenate((sources, targets)), np.concatenate((targets, sources))
        weights = None if weights is None else np.tile(weights, 2)
    return _checked(rows, sources, targets, weights, first_id=1)


def _read_dimacs(path: Path) -> Arcs:
    with _open_text(path) as lines:
        words = _next_words(lines, "c")
        vertices, count = _counts(words[2:] if words[:1] == ["p"] else [], 2, "p sp VERTICES ARCS")
        _check_size(vertices, count)
        sources, targets, weights = _table(lines, True, ("c",), label=True)
    _check_count(count, len(sources))
    return _checked(vertices, sources, targets, weights, first_id=1)


READERS: dict[str, Callable[[Path], Arcs]] = {
    ".sg": _read_serialized,
    ".wsg": _read_serialized,
    ".el": _read_edge_list,
    ".wel": _read_edge_list,
    ".mtx": _read_matrix_market,
    ".gr": _read_dimacs,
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
