"""A whole search's result as Graph500's output block, version 3."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

from ..params import format_params
from ..units import metric_value
from .studies import SUITE, Point

_QUARTILES = ("min", "firstquartile", "median", "thirdquartile", "max")
_VALUE_COLUMN = 32


def _statistics(values: Sequence[float]) -> dict[str, float]:
    """The reference program's: each quartile is the mean of two neighbouring values."""
    ordered, last = sorted(values), len(values) - 1
    lower = [(last * quarter // 4, len(values) * quarter // 4) for quarter in range(3)]
    places = lower + [(last - one, last - other) for one, other in lower[1::-1]]
    quartiles = {
        name: (ordered[one] + ordered[other]) / 2
        for name, (one, other) in zip(_QUARTILES, places, strict=True)
    }
    return quartiles | {"mean": fmean(values), "stddev": stdev(values) if last else 0.0}


def has_block(point: Point) -> bool:
    """The block describes a Kronecker graph, and needs the time and the edges of every root."""
    times, edges = (point["metrics"].get(name, {}).get("samples", ()) for name in ("time", "edges"))
    return (
        (point["suite"], point["status"], point["params"].get("graph")) == (SUITE, "ok", "kronecker")
        and point["benchmark"] in ("bfs", "sssp")
        and len(times) == len(edges) > 0
        and min(*times, *edges) > 0
    )


def output_block(point: Point) -> str:
    params, search = point["params"], f"{point['benchmark']:<4}"
    times, edges = (point["metrics"][name]["samples"] for name in ("time", "edges"))
    pace = _statistics([seconds / count for seconds, count in zip(times, edges, strict=True)])
    spread = pace["stddev"] / pace["mean"] ** 2 / math.sqrt(max(1, len(times) - 1))
    fields = {
        "SCALE": params.get("scale"),
        "edgefactor": params.get("degree"),
        "NBFS": len(times),
        "graph_generation": metric_value(point, "generation"),
        "num_mpi_processes": 1,
        "construction_time": metric_value(point, "construction"),
        **{f"{search} {name}_time": value for name, value in _statistics(times).items()},
        **{f"{name}_nedge": value for name, value in _statistics(edges).items()},
        **{
            f"{search} {name}_TEPS": 1 / pace[slow]
            for name, slow in zip(_QUARTILES, _QUARTILES[::-1], strict=True)
        },
        f"{search} harmonic_mean_TEPS": 1 / pace["mean"],
        f"{search} harmonic_stddev_TEPS": spread,
    }
    lines = [f"# {point['variant']!r} on {point['device']!r}: {format_params(params)}"]
    for name, value in fields.items():
        if isinstance(value, int | float):
            mark = "!  " if name.endswith("harmonic_mean_TEPS") else ""
            lines.append(
                f"{name + ':':<{_VALUE_COLUMN - len(mark)}}{mark}{value:.{11 if 'nedge' in name else 6}g}"
            )
    return "\n".join(lines) + "\n"
