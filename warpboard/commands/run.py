"""`warpboard run`."""

import re
from typing import Annotated

from typer import Exit, Option, Typer

from .. import options
from ..bench import CacheMode, TimerChoice
from ..errors import InputError
from ..params import parse_overrides
from ..parts import load
from ..regression.options import Against, Report

commands = Typer()


def _parse_clocks(text: str | None) -> tuple[int, int | None] | None:
    if text is None:
        return None
    if not (clocks := re.fullmatch(r" *([1-9][0-9]{0,4}) *(?:, *([1-9][0-9]{0,4}) *)?", text)):
        raise InputError(f"cannot read --lock-clocks {text!r}: write the MHz as 1410 or 1410,1593")
    return int(clocks[1]), int(clocks[2]) if clocks[2] else None


@commands.command()
def run(
    targets: options.Targets = None,
    preset: options.Preset = "quick",
    benchmark: options.Benchmarks = None,
    variant: options.Variants = None,
    param: options.Overrides = None,
    timer: Annotated[TimerChoice, Option(help="auto is CUPTI where it works, else gated events.")] = "auto",
    cache: Annotated[CacheMode, Option(help="The state of the L2 cache before each call.")] = "cold",
    iterations: Annotated[
        int | None, Option(metavar="N", min=1, help="Take exactly this many samples.")
    ] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.1, help="A variant silent for longer has hung.")
    ] = 300,
    gpu: Annotated[
        int,
        Option(metavar="N", min=0, help="Which card: of CUDA_VISIBLE_DEVICES if set, else of nvidia-smi."),
    ] = 0,
    energy: Annotated[bool, Option("--energy", help="Add joules per call. Takes 0.6 s a case.")] = False,
    lock_clocks: Annotated[
        str | None,
        Option(metavar="GRAPHICS[,MEMORY]", help="Hold these clocks, in MHz, for the run. Needs root."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the cases and measure none.")] = False,
    resume: Annotated[bool, Option("--resume", help="Go on with this folder's last unfinished run.")] = False,
    show_commands: Annotated[
        bool, Option("--show-commands", help="Print the command that reproduces each result.")
    ] = False,
    against: Against = None,
    report: Report = None,
    slurm: Annotated[bool, Option("--slurm", help="Measure in Slurm jobs, and merge their results.")] = False,
    shards: Annotated[int, Option(metavar="N", min=1, help="With --slurm, the number of jobs.")] = 4,
    sbatch: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="With --slurm, an sbatch option. May be repeated."),
    ] = None,
    machine: options.Machine = None,
    commit: options.Commit = None,
    branch: options.Branch = None,
    tag: options.Tags = None,
    out: options.Out = None,
    server: options.Server = None,
) -> None:
    """Measure suites, print a table and submit the run."""
    from ..source import find_source

    if slurm and resume:
        raise InputError("--resume goes on with a run of this machine, and not with one on Slurm")
    if slurm and against:
        raise InputError("--against measures again on this machine; after --slurm, use `warpboard compare`")
    if against or report:
        load("gate").check_base(against, report, server)
    if sbatch and not slurm:
        raise InputError("--sbatch needs --slurm")
    terminal = load("worker.terminal")
    request = load("worker.request").Request(
        targets=tuple(targets or ()),
        preset=preset,
        benchmarks=tuple(benchmark or ()),
        variants=tuple(variant or ()),
        overrides=parse_overrides(param or ()),
        timer=timer,
        cache=cache,
        iterations=iterations,
        timeout=timeout,
        gpu=gpu,
        machine=machine,
        energy=energy,
        clocks=_parse_clocks(lock_clocks),
    )
    if dry_run:
        raise Exit(terminal.dry_run(request))
    order = load("worker.request").Order(
        request=request,
        source=find_source(commit, branch),
        tags=options.parse_tags(tag),
        out=out,
        server=server,
        against=against,
        report=report,
    )
    if slurm:
        raise Exit(terminal.run_on_slurm(order, shards, sbatch or [], show_commands))
    raise Exit(terminal.run(order, resume, show_commands))
