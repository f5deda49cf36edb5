"""`warpboard run`."""

from enum import Enum
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from .. import options
from ..params import parse_overrides
from ..parts import load

commands = Typer()


class Preset(str, Enum):
    quick = "quick"
    full = "full"


class Timer(str, Enum):
    auto = "auto"
    cupti = "cupti"
    events = "events"
    wall = "wall"


class Cache(str, Enum):
    cold = "cold"
    hot = "hot"


@commands.command()
def run(
    targets: Annotated[
        list[str] | None, Argument(metavar="[SUITE or FILE.py]...", help="Default: every installed suite.")
    ] = None,
    preset: Annotated[Preset, Option(help="Which sizes to measure.")] = Preset.quick,
    benchmark: Annotated[list[str] | None, Option(help="Only this benchmark. May be repeated.")] = None,
    variant: Annotated[list[str] | None, Option(help="Only this variant. May be repeated.")] = None,
    param: Annotated[
        list[str] | None, Option(metavar="K=V", help="n=1e8, n=1,100 or m,n,k=64x32x16. May be repeated.")
    ] = None,
    timer: Annotated[Timer, Option(help="auto is CUPTI where it works, else gated events.")] = Timer.auto,
    cache: Annotated[Cache, Option(help="The state of the L2 cache before each call.")] = Cache.cold,
    iterations: Annotated[int | None, Option(min=1, help="Take exactly this many samples.")] = None,
    timeout: Annotated[float, Option(min=0.1, help="Seconds before a silent variant counts as hung.")] = 300,
    gpu: Annotated[int, Option(min=0, help="Which card to use.")] = 0,
    machine: options.Machine = None,
    commit: options.Commit = None,
    branch: options.Branch = None,
    tag: options.Tags = None,
    out: options.Out = None,
    server: options.Server = None,
) -> None:
    """Measure suites, print a table and submit the run."""
    from ..delivery import Delivery
    from ..source import find_source

    request = load("worker.request").Request(
        targets=tuple(targets or ()),
        preset=preset.value,
        benchmarks=tuple(benchmark or ()),
        variants=tuple(variant or ()),
        overrides=parse_overrides(param or ()),
        timer=timer.value,
        cache=cache.value,
        iterations=iterations,
        timeout=timeout,
        gpu=gpu,
        machine=machine,
    )
    delivery = Delivery(out, server)
    raise Exit(
        load("worker.terminal").run(request, find_source(commit, branch), options.parse_tags(tag), delivery)
    )
