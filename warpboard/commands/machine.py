"""`warpboard list` and `warpboard doctor`: what this machine can measure."""

from typer import Exit, Typer

from .. import options
from ..parts import load

commands = Typer()


@commands.command("list")
def list_benchmarks(targets: options.Targets = None) -> None:
    """List benchmarks with their variants and params."""
    load("worker.listing").print_benchmarks(targets or [])


@commands.command()
def doctor(server: options.Server = None) -> None:
    """Say what is missing on this machine, and how to install it."""
    raise Exit(load("worker.doctor").examine(server))
