"""From points to an octree: seven stages over grid sizes and threads, and the whole build.

The stages and their sweep follow xuyanwen2012/ppl-ultimate, so that results line up with its Orin table.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from warpboard import Bench, Call, Suite

from ..common.params import whole_numbers
from . import points as clouds
from .tree import INPUTS, Stage, chain
from .workload import named_workload, tree_bytes

suite = Suite("octree")

SIZES = [640 * 480, 1920 * 1080, 2**24]
MOST_BLOCKS = 2**20
ORIN_GRID_SIZES = [1, 2, 4, 8, 16, 32]


def _widths(bench: Bench, name: str, quick: list[int], most: int) -> list[int]:
    """The grid sizes or thread counts to sweep: in `full`, every power of two on the way to `most`."""
    usual = quick if bench.preset == "quick" else quick + [1 << power for power in range(most.bit_length())]
    return whole_numbers(bench, name, sorted({*usual, most}), most=MOST_BLOCKS)


def _sweep_threads(bench: Bench, prepare: Callable[[int], Call]) -> None:
    from .cpu import MOST_THREADS

    def within_cores(threads: int) -> Call:
        if threads > MOST_THREADS:
            bench.skip(f"needs {threads} threads; this machine offers {MOST_THREADS}")
        return prepare(threads)

    for threads in _widths(bench, "threads", [1], MOST_THREADS):
        bench.prepare("cpu", partial(within_cores, threads), on="cpu", params={"threads": threads})


def _upload(value: Any) -> Any:
    import cupy

    return type(value)(*map(cupy.asarray, value)) if isinstance(value, tuple) else cupy.asarray(value)


def _at_width(made: Callable[[], Stage], width: int) -> Call:
    stage = made()

    def run() -> Any:
        stage.launch(width)
        return stage.output

    return Call(run)


def _declare_stage(name: str, bench: Bench, n: int, points: str) -> None:
    from . import cpu

    reference = named_workload(bench)
    bench.expect(lambda output: reference().check_stage(name, output))

    def inputs() -> list[Any]:
        return [getattr(reference(), source) for source in INPUTS[name]]

    @cache
    def on_gpu() -> Any:
        from . import gpu

        bench.require_memory(gpu=tree_bytes(bench.size("n")))
        return getattr(gpu, name)(*map(_upload, inputs()))

    filling = ORIN_GRID_SIZES[-1]
    if bench.gpu:
        from .gpu import filling_grid

        filling = filling_grid(name)
    for grid_size in _widths(bench, "grid_size", ORIN_GRID_SIZES, filling):
        bench.prepare("cuda", partial(_at_width, on_gpu, grid_size), params={"grid_size": grid_size})
    _sweep_threads(bench, partial(_at_width, cache(lambda: getattr(cpu, name)(*inputs()))))


for _name in INPUTS:
    suite.benchmark(
        _name,
        params={"n": SIZES},
        presets={"quick": {"n": SIZES[:1]}},
        defaults={"points": "uniform"},
        variant_params=("grid_size", "threads"),
    )(partial(_declare_stage, _name))


def _cpu_build(points: Any) -> Stage:
    from . import cpu

    stages = chain(points, lambda name, *inputs: getattr(cpu, name)(*inputs))

    def launch(threads: int) -> None:
        for stage in stages.values():
            stage.launch(threads)

    return Stage(launch, (stages["unique"].output, stages["octree"].output))


@suite.benchmark(
    params={"n": SIZES, "points": clouds.KINDS},
    presets={"quick": {"n": SIZES[:1], "points": clouds.KINDS}},
    variant_params=("threads",),
    baseline="library",
)
def build(bench: Bench, n: int, points: str) -> None:
    reference = named_workload(bench)
    bench.expect(lambda output: reference().check_build(output))

    def device_points() -> Any:
        bench.require_memory(gpu=tree_bytes(bench.size("n")))
        return _upload(reference().points)

    def with_cub() -> Call:
        from . import library

        return library.build(bench, device_points())

    def tuned() -> Call:
        from . import fused

        assert bench.gpu
        return fused.build(bench.gpu, device_points())

    bench.prepare("library", with_cub)
    bench.prepare("tuned", tuned)
    _sweep_threads(bench, partial(_at_width, cache(lambda: _cpu_build(reference().points))))
