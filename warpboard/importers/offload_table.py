"""The table of tishden/gpu_benchmark: Thrust against the STL, with transfer times."""

from ..document import UNKNOWN_DEVICE, Device, Metric, Result, Work
from ..errors import InputError
from ..params import Params

_COLUMNS = 9


def recognises(text: str) -> bool:
    return "HtoD Time, ms" in text and "GPU Execution, ms" in text


def _seconds(milliseconds: float) -> Metric:
    return Metric(unit="s", value=milliseconds / 1e3)


def read(text: str) -> tuple[dict[str, Device], list[Result]]:
    rows: dict[tuple[str, int], list[float]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if len(cells) > 1 and cells[0].isdigit():
            try:
                if len(cells) != _COLUMNS:
                    raise ValueError(f"{len(cells)} columns, not {_COLUMNS}")
                # Each algorithm's first size-1 row is start-up cost, which the second replaces.
                rows[cells[1], int(cells[0])] = [float(cell) for cell in cells[2:7]]
            except ValueError as error:
                raise InputError(f"line {number}: {error}") from None
    results = []
    for (algorithm, n), (h2d, execution, d2h, total, cpu) in rows.items():
        params: Params = {"n": n, "dtype": "float64", "keys": "integers"}
        phases = {"time": execution, "h2d": h2d, "d2h": d2h, "total": total}
        for variant, device, times in (("thrust", "gpu0", phases), ("stl", "cpu", {"time": cpu})):
            results.append(
                Result(
                    suite="primitives",
                    benchmark=algorithm,
                    variant=variant,
                    params=params,
                    device=device,
                    work=Work(items=n, bytes=(16 if algorithm in ("sort", "transform") else 8) * n),
                    metrics={name: _seconds(value) for name, value in times.items()},
                )
            )
    devices = {
        "gpu0": Device(name=UNKNOWN_DEVICE, kind="gpu"),
        "cpu": Device(name=UNKNOWN_DEVICE, kind="cpu"),
    }
    return devices, results
