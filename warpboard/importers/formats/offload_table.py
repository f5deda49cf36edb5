"""The table of tishden/gpu_benchmark: Thrust against the STL, with transfer times."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...params import Params
from ..grids import Grid
from ..layout import Layout
from ..options import ImportOptions
from ..preamble import find_devices
from ..report import Report, Row, device
from ..upload import Upload

_PHASES = {
    "h2d": "HtoD Time, ms",
    "time": "GPU Execution, ms",
    "d2h": "DtoH, ms",
    "total": "GPU Total Time, ms",
}
_CPU = {"time": "CPU Time, ms"}
_TIMES = (*_PHASES.values(), *_CPU.values())
_TITLES = ("Elements", "Algorithm", *_TIMES)
_DTYPE = re.compile(r"(double|float|int)[_-]?(32|64)")
_LAYOUT = Layout(list(_PHASES.values())[:2], _TITLES)


def recognises(upload: Upload) -> bool:
    return bool(_LAYOUT.delimiter(upload))


def _dtype(grid: Grid, upload: Upload, options: ImportOptions) -> str:
    """The program's files have it only in their names, which a pasted page repeats."""
    if "dtype" in options.params:
        return str(options.params["dtype"])
    if found := _DTYPE.search("\n".join([upload.name, *grid.preamble])):
        return found[1].replace("double", "float") + found[2]
    upload.note("the table states no type, so it is taken as float64; --param dtype=int32 changes that")
    return "float64"


def _rows(grid: Grid, upload: Upload, options: ImportOptions) -> Iterator[Row]:
    if missing := [title for title in _TITLES if title not in grid.header]:
        raise InputError(f"line {grid.line}: the column {missing[0]!r} is missing")
    whole, dtype = grid.whole_rows(upload), _dtype(grid, upload, options)
    numbers = grid.numbers(whole, map(grid.header.index, _TIMES), options.decimal)
    rows = [(line, dict(zip(grid.header, cells, strict=True))) for line, cells in whole]
    cases = [(cells["Algorithm"], numbers.read(cells["Elements"], line, "Elements")) for line, cells in rows]
    for position, (line, cells) in enumerate(rows):
        algorithm, size = cases[position]
        if not size.is_integer():
            raise InputError(f"line {line}: {cells['Elements']!r} is not a number of elements")
        if cases[position : position + 2] == [(algorithm, 1)] * 2:
            upload.note("left out each algorithm's first size-1 row, which is start-up cost")
            continue
        n = int(size)
        params: Params = {"n": n, "dtype": dtype, "keys": "integers"}
        item_bytes = (4 if dtype.endswith("32") else 8) * (2 if algorithm in ("sort", "transform") else 1)
        for variant, label, times in (("thrust", "gpu0", _PHASES), ("stl", "cpu", _CPU)):
            row = Row(algorithm, algorithm, variant, params, suite="primitives", device=label, line=line)
            for name, title in times.items():
                row.metrics[name] = ("s", numbers.read(cells[title], line, title) / 1e3)
            row.extra["work"] = {"items": n, "bytes": item_bytes * n}
            yield row


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for grid in _LAYOUT.grids(upload):
        devices = {"gpu0": device()} | find_devices(grid.preamble)
        yield Report(list(_rows(grid, upload, options)), devices)
