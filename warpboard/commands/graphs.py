"""`warpboard plan`, `warpboard segments` and `warpboard graph500`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from .. import options
from ..errors import InputError

commands = Typer()

Sources = Annotated[
    list[str] | None,
    Argument(
        metavar="[SOURCE]...",
        help="Files that `import` reads, folders of segment YAML, or run ids. Default: the server's latest.",
    ),
]
Benchmark = Annotated[str | None, Option(help="Only bfs or sssp.")]
GraphParams = Annotated[list[str] | None, Option(metavar="K=V", help="Only this graph. May be repeated.")]


@commands.command()
def plan(
    sources: Sources = None,
    device: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=COUNT]", help="cpu, gpu or part of a name. May be repeated. Default: one of each."
        ),
    ] = None,
    benchmark: Benchmark = None,
    param: GraphParams = None,
    output: Annotated[
        Literal["table", "json"], Option("--format", help="json is one line for each graph.")
    ] = "table",
    server: options.Server = None,
) -> None:
    """Give each segment of a graph the device and kernel that end its search soonest."""
    import json

    from ..graphs.sources import read_studies
    from ..graphs.studies import plan_study
    from ..graphs.terminal import device_counts, print_plan

    for study in read_studies(sources or (), server, benchmark, param or ()):
        best = plan_study(study, device_counts(study, device or ()))
        if output == "json":
            print(
                json.dumps(
                    {"study": study.name, "benchmark": study.benchmark, "params": study.params, "plan": best}
                )
            )
        else:
            print_plan(study, best)


@commands.command()
def segments(
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write the files.")],
    sources: Sources = None,
    benchmark: Benchmark = None,
    param: GraphParams = None,
    server: options.Server = None,
) -> None:
    """Export a graph's segment results as hetero-compute's YAML, a file for each kernel and epoch."""
    from ..graphs.segment_yaml import yaml_files
    from ..graphs.sources import read_studies

    for name, text in yaml_files(read_studies(sources or (), server, benchmark, param or ())):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text, encoding="utf-8")
        print(out / name)


@commands.command()
def graph500(
    source: Annotated[str, Argument(help="A file of run documents, - for standard input, or a run's id.")],
    variant: options.Variants = None,
    server: options.Server = None,
) -> None:
    """Print Graph500's output block for each whole search of a Kronecker graph."""
    from ..graphs.graph500 import has_block, output_block
    from ..graphs.sources import read_points

    points = filter(has_block, read_points([source], server))
    if not (
        blocks := [output_block(point) for point in points if not variant or point["variant"] in variant]
    ):
        by = f" by {' or '.join(variant)}" if variant else ""
        raise InputError(f"{source} has no validated bfs or sssp of a Kronecker graph{by}")
    print("\n".join(blocks), end="")
