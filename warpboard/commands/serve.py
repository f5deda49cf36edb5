"""`warpboard serve` and `warpboard login`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from .. import options
from ..parts import load

commands = Typer()


@commands.command()
def serve(
    db: options.Database = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    examples: Annotated[bool, Option("--examples", help="Load the example runs, once.")] = False,
    public: Annotated[bool, Option("--public", help="Let anyone read. Writing still needs a token.")] = False,
    default_branch: Annotated[
        str | None, Option(help="The branch that charts show. Remembered; at first, main or master.")
    ] = None,
    measure: Annotated[bool, Option("--measure", help="Then measure the quick preset here.")] = False,
    open_browser: Annotated[bool, Option("--open", help="Open the sign-in link in a browser.")] = False,
    worker_token_file: Annotated[
        Path | None, Option(dir_okay=False, help="Keep a token for workers in this file.")
    ] = None,
    log_requests: Annotated[
        bool, Option("--log-requests", help="Log each request, not only errors.")
    ] = False,
) -> None:
    """Migrate the database and serve the dashboard and the API."""
    load("app.serve").serve(
        db,
        host,
        port,
        examples=examples,
        public=public,
        default_branch=default_branch,
        measure=measure,
        open_browser=open_browser,
        worker_token_file=worker_token_file,
        log_requests=log_requests,
    )


@commands.command()
def login(server: options.Server = None) -> None:
    """Print a link that signs a browser in."""
    from ..client import Client

    client = Client(server)
    print(client.url + client.request("POST", "/signin-links").json()["path"])
