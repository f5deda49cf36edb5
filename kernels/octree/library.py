"""The baseline build: CUB's sort, unique and scan, and the other stages each at its best grid size."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any

import cupy

from warpboard import Bench, Call

from ..common import cub
from ..cuda_source import ceil_div
from . import gpu
from .tree import CODE_BITS, Distinct, Stage, chain

CUB_STAGES = ("sort", "unique", "edge_offset")


def _stage(compilers: Executor, name: str, *inputs: Any) -> Stage:
    if name not in CUB_STAGES:
        own: Stage = getattr(gpu, name)(*inputs)
        return own
    (source,) = inputs
    output = Distinct.empty(cupy, source.size) if name == "unique" else cupy.empty_like(source)
    if name == "sort":
        call = compilers.submit(cub.radix_sort, source, output, CODE_BITS)
    elif name == "unique":
        call = compilers.submit(cub.unique, source, output.codes, output.code_count)
    else:
        call = compilers.submit(cub.exclusive_sum, source, output)
    return Stage(lambda _: call.result()(), output)


def _best_grid(bench: Bench, name: str, stage: Stage, n: int) -> int:
    """Tries from one wave of blocks up to a thread for each point."""
    most = ceil_div(n, gpu.THREADS[name])
    grids = {most, *(min(most, waves * gpu.filling_grid(name)) for waves in (1, 2, 4, 16))}
    return min(grids, key=lambda grid_size: bench.time(partial(stage.launch, grid_size)))


def build(bench: Bench, points: Any) -> Call:
    # Each of CUB's algorithms takes seconds to compile on first use.
    with ThreadPoolExecutor(initializer=cupy.cuda.Device().use) as compilers:
        stages = chain(points, partial(_stage, compilers))
    grids = {}
    for name, stage in stages.items():
        if name not in CUB_STAGES:
            grids[name] = _best_grid(bench, name, stage, len(points))
        stage.launch(grids.get(name, 0))

    def run() -> tuple[Any, Any]:
        for name, stage in stages.items():
            stage.launch(grids.get(name, 0))
        return stages["unique"].output, stages["octree"].output

    return Call(run, info={f"{name}_grid_size": grid_size for name, grid_size in grids.items()})
