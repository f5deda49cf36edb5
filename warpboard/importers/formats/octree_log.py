"""The Google Benchmark rows of xuyanwen2012/ppl-ultimate: seven octree stages over grid sizes or threads."""

import re

from ..options import ImportOptions
from ..report import Row
from ..upload import Upload

POINTS = 1920 * 1080
_STAGES = {
    "Morton": "morton",
    "Sort": "sort",
    "Unique": "unique",
    "RemoveDup": "unique",
    "RadixTree": "radix_tree",
    "EdgeCount": "edge_count",
    "EdgeOffset": "edge_offset",
    "Octree": "octree",
}
_NAME = re.compile(
    rf"(?:BM_GPU_|(CPU)/BM_)({'|'.join(_STAGES)})/(?(1)|GridSize:)(\d{{1,9}})(/iterations:\d+)?(/\w+_time)?"
)


def adopt(rows: list[Row], upload: Upload, options: ImportOptions) -> None:
    """Give that program's rows the names of the `octree` suite. Anyone may have a `BM_Sort` alone."""
    stages = [(row, found) for row in rows if (found := _NAME.fullmatch(row.name))]
    if all(found[1] and found[2] in ("Sort", "Unique") for _, found in stages):
        return
    if "n" not in options.params:
        upload.note(f"the log states no size, so it is taken as {POINTS:,} points; --param n=N changes that")
    n = options.whole_param("n", POINTS)
    for row, found in stages:
        row.suite, row.benchmark, row.variant = "octree", _STAGES[found[2]], "cpu" if found[1] else "cuda"
        row.params = {"n": n, "points": "uniform", "threads" if found[1] else "grid_size": int(found[3])}
        row.device = "cpu" if found[1] else row.device
        row.extra["work"] = {"items": n}
