"""Graph500's output block. Version 3 starts each line with its kernel; version 2 has only BFS."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...params import Params, normalise
from ...units import RATE_UNITS
from ..options import ImportOptions
from ..preamble import find_devices
from ..quantities import Numbers
from ..report import Report, Row
from ..upload import Upload

_MARK = re.compile(r"harmonic_mean_TEPS:|median_time:")
_FIELD = re.compile(r"(?:(bfs|sssp)[ _]+)?(\w+):[\s!]*(\S*)")
_PARAMS = {"SCALE": "scale", "edgefactor": "degree", "NBFS": "searches"}
_METRICS = {
    "median_time": ("time", "s"),
    "harmonic_mean_TEPS": ("edges_rate", RATE_UNITS["edges"]),
    "graph_generation": ("generation", "s"),
    "construction_time": ("construction", "s"),
}
_FIELDS = {*_PARAMS, *_METRICS, "mean_nedge", "num_mpi_processes"}
_SEARCH_FIELDS = ("median_time", "harmonic_mean_TEPS")
#: Values by kernel ("" for what both share) and name.
_Block = dict[tuple[str, str], float]


def recognises(upload: Upload) -> bool:
    return bool(_MARK.search(upload.text))


def _blocks(upload: Upload) -> list[tuple[int, _Block]]:
    numbers = Numbers((), " ", ".")
    blocks: list[tuple[int, _Block]] = []
    for line, text in enumerate(upload.lines, 1):
        if (found := _FIELD.fullmatch(text.strip())) and found[2] in _FIELDS:
            key = (found[1] or ("bfs" if found[2] in _SEARCH_FIELDS else ""), found[2])
            if not blocks or key in blocks[-1][1]:
                blocks.append((line, {}))
            blocks[-1][1][key] = numbers.read(found[3], line, found[2])
    return blocks


def _rows(line: int, block: _Block) -> Iterator[Row]:
    for kernel in ("bfs", "sssp"):
        fields = {name: value for (owner, name), value in block.items() if owner in ("", kernel)}
        if not any(name in fields for name in _SEARCH_FIELDS):
            continue
        if missing := [name for name in ("SCALE", *_SEARCH_FIELDS) if name not in fields]:
            raise InputError(f"the block at line {line} lacks {kernel}'s {missing[0]}; is it cut off?")
        params: Params = {"graph": "kronecker", "roots": "graph500"}
        params |= {ours: normalise(fields[theirs]) for theirs, ours in _PARAMS.items() if theirs in fields}
        row = Row(kernel, kernel, "graph500", params, suite="graph", line=line)
        row.metrics = {name: (unit, fields[key]) for key, (name, unit) in _METRICS.items() if key in fields}
        if "mean_nedge" in fields:
            row.extra["work"] = {"edges": normalise(fields["mean_nedge"])}
        if "num_mpi_processes" in fields:
            row.params["processes"] = normalise(fields["num_mpi_processes"])
        if fields["median_time"] <= 0:
            row.status, row.message, row.metrics = "skipped", "the search did not run", {}
        yield row


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    devices = find_devices(upload.lines)
    for line, block in _blocks(upload):
        yield Report(list(_rows(line, block)), devices)
