"""The table of tishden/gpu_benchmark: Thrust against the STL, with transfer times."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...params import Params
from ..grids import Grid, grids_under
from ..options import ImportOptions
from ..preamble import find_devices
from ..report import Report, Row, device
from ..upload import Upload

_HEADER = re.compile(r'HtoD Time, ms"? *([|\t;,]) *"?GPU Execution, ms')
_PHASES = {"h2d": 2, "time": 3, "d2h": 4, "total": 5}
_CPU_TIME = 6
_DTYPE = re.compile(r"(double|float|int)[_-]?(32|64)")


def recognises(upload: Upload) -> bool:
    return bool(_HEADER.search(upload.text))


def _dtype(grid: Grid, upload: Upload, options: ImportOptions) -> str:
    """The program's files have it only in their names, which a pasted page repeats."""
    if "dtype" in options.params:
        return str(options.params["dtype"])
    if found := _DTYPE.search("\n".join([upload.name, *grid.preamble])):
        return found[1].replace("double", "float") + found[2]
    upload.note("the table states no type, so it is taken as float64; --param dtype=int32 changes that")
    return "float64"


def _rows(grid: Grid, upload: Upload, options: ImportOptions) -> Iterator[Row]:
    if len(grid.header) <= _CPU_TIME:
        raise InputError(f"line {grid.line}: the header lacks some of the five times")
    rows, dtype = grid.whole_rows(upload), _dtype(grid, upload, options)
    numbers = grid.numbers(rows, [*_PHASES.values(), _CPU_TIME], options.decimal)
    for (line, cells), following in zip(rows, [*(cells for _, cells in rows[1:]), []], strict=False):
        if cells[0] == "1" and following[:2] == cells[:2]:
            upload.note("left out each algorithm's first size-1 row, which is start-up cost")
            continue
        size, algorithm = numbers.read(cells[0], line, "Elements"), cells[1]
        if not size.is_integer():
            raise InputError(f"line {line}: {cells[0]!r} is not a number of elements")
        n = int(size)
        params: Params = {"n": n, "dtype": dtype, "keys": "integers"}
        item_bytes = (4 if dtype.endswith("32") else 8) * (2 if algorithm in ("sort", "transform") else 1)
        for variant, label, times in (("thrust", "gpu0", _PHASES), ("stl", "cpu", {"time": _CPU_TIME})):
            row = Row(algorithm, algorithm, variant, params, suite="primitives", device=label, line=line)
            for name, index in times.items():
                row.metrics[name] = ("s", numbers.read(cells[index], line, grid.header[index]) / 1e3)
            row.extra["work"] = {"items": n, "bytes": item_bytes * n}
            yield row


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for grid in grids_under(upload, _HEADER):
        devices = {"gpu0": device()} | find_devices(grid.preamble)
        yield Report(list(_rows(grid, upload, options)), devices)
