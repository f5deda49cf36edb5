"""Edge lists, Matrix Market and DIMACS."""

import warnings
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from .arcs import Arcs, check_size, checked, misfit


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


def read_edge_list(path: Path) -> Arcs:
    with _open_text(path) as lines:
        sources, targets, weights = _table(lines, path.suffix.lower() == ".wel", ("#", "%"))
    vertices = int(max(sources.max(initial=0), targets.max(initial=0))) + 1
    return checked(vertices, sources, targets, weights)


def _next_words(lines: TextIO, comment: str) -> list[str]:
    return next((line.split() for line in lines if line.strip()[:1] not in ("", comment)), [])


def _counts(words: list[str], how_many: int, line: str) -> list[int]:
    if len(words) != how_many or not all(word.isdecimal() for word in words):
        raise ValueError(f"the line `{line}` must come before the arcs")
    return [int(word) for word in words]


def _check_count(promised: int, found: int) -> None:
    if promised != found:
        raise ValueError(f"it is {misfit(promised, found)}: its header promises {promised} arcs, not {found}")


def read_matrix_market(path: Path) -> Arcs:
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
        check_size(rows, count * (2 if symmetry == "symmetric" else 1))
        sources, targets, weights = _table(lines, field != "pattern", ("%",))
    _check_count(count, len(sources))
    if symmetry == "symmetric":
        sources, targets = np.concatenate((sources, targets)), np.concatenate((targets, sources))
        weights = None if weights is None else np.tile(weights, 2)
    return checked(rows, sources, targets, weights, first_id=1)


def read_dimacs(path: Path) -> Arcs:
    with _open_text(path) as lines:
        words = _next_words(lines, "c")
        vertices, count = _counts(words[2:] if words[:1] == ["p"] else [], 2, "p sp VERTICES ARCS")
        check_size(vertices, count)
        sources, targets, weights = _table(lines, True, ("c",), label=True)
    _check_count(count, len(sources))
    return checked(vertices, sources, targets, weights, first_id=1)
