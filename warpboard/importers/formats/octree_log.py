"""The Google Benchmark rows of xuyanwen2012/ppl-ultimate: seven octree stages over grid sizes or threads."""

import re

from ..report import Row

POINTS = 1920 * 1080
_STAGE = re.compile(r"BM_(GPU|CPU)_(Morton|Sort|Unique|RadixTree|EdgeCount|EdgeOffset|Octree)")
_SWEEPS = {"GPU": ("cuda", "GridSize", "grid_size"), "CPU": ("cpu", "Threads", "threads")}


def adopt(row: Row) -> None:
    """Give the row the names of the `octree` suite, if it is one of that program's."""
    if not (stage := _STAGE.fullmatch(row.benchmark)):
        return
    variant, theirs, ours = _SWEEPS[stage[1]]
    if row.params.keys() - {"timing"} == {theirs}:
        row.suite, row.variant = "octree", variant
        row.benchmark = re.sub(r"(?<!^)(?=[A-Z])", "_", stage[2]).lower()
        row.params = {"n": POINTS, "points": "uniform", ours: row.params[theirs]}
        row.extra["work"] = {"items": POINTS}
        if variant == "cpu":
            row.device = "cpu"
