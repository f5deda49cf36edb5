"""`warpboard worker` and `warpboard push`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from .. import options
from ..parts import load

commands = Typer()


@commands.command()
def worker(
    gpu: Annotated[
        list[int] | None, Option(metavar="N", min=0, help="Use this card. May be repeated. Default: all.")
    ] = None,
    lease: Annotated[
        float, Option(metavar="SECONDS", min=1, help="Silence after which its job is retried.")
    ] = 60,
    machine: options.Machine = None,
    server: options.Server = None,
) -> None:
    """Take jobs from a server, one on each GPU at a time."""
    load("worker.job_loop").serve_jobs(server, gpu, machine, lease)


@commands.command()
def push(
    folder: Annotated[
        Path | None, Argument(exists=True, file_okay=False, help="A copied spool. Default: this machine's.")
    ] = None,
    server: options.Server = None,
) -> None:
    """Send the runs that wait in a spool, and remove those that the server then has."""
    from .. import spool
    from ..client import Client

    client, waiting, refused = Client(server), spool.waiting(folder or spool.folder()), 0
    for path in waiting:
        try:
            spool.send(client, path)
        except spool.RefusedRun as error:
            print(error, file=sys.stderr)
            refused += 1
    print(f"Sent {len(waiting) - refused} of {len(waiting)} runs to {client.url}.")
    raise Exit(2 if refused else 0)
