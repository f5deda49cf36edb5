"""The table of tishden/gpu_benchmark: Thrust against the STL, with transfer times."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...params import Params
from ..options import ImportOptions
from ..report import Report, Row, device
from ..upload import Upload

_COLUMNS = 9


def recognises(upload: Upload) -> bool:
    return bool(re.search(r"HtoD Time, ms\W+GPU Execution, ms", upload.text))


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    rows: dict[tuple[str, int], list[float]] = {}
    for number, line in enumerate(upload.lines, 1):
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if len(cells) > 1 and cells[0].isdigit():
            try:
                if len(cells) != _COLUMNS:
                    raise ValueError(f"{len(cells)} columns, not {_COLUMNS}")
                # Each algorithm's first size-1 row is start-up cost, which the second replaces.
                rows[cells[1], int(cells[0])] = [float(cell) for cell in cells[2:7]]
            except ValueError as error:
                raise InputError(f"line {number}: {error}") from None
    report = Report(devices={"gpu0": device(), "cpu": device(kind="cpu")})
    for (algorithm, n), (h2d, execution, d2h, total, cpu) in rows.items():
        params: Params = {"n": n, "dtype": "float64", "keys": "integers"}
        work = {"items": n, "bytes": (16 if algorithm in ("sort", "transform") else 8) * n}
        phases = {"time": execution, "h2d": h2d, "d2h": d2h, "total": total}
        for variant, label, times in (("thrust", "gpu0", phases), ("stl", "cpu", {"time": cpu})):
            row = Row(algorithm, algorithm, variant, params, suite="primitives", device=label)
            row.metrics, row.extra = {name: ("s", ms / 1e3) for name, ms in times.items()}, {"work": work}
            report.rows.append(row)
    yield report
