"""`warpboard report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .. import options
from ..errors import InputError
from ..parts import load

commands = Typer()
_Names = Annotated[list[str] | None, Option(metavar="NAME", help="Only this one. May be repeated.")]


@commands.command()
def report(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...", help="Result files that `import` reads. Default: the server's results."
        ),
    ] = None,
    suite: _Names = None,
    benchmark: _Names = None,
    device: _Names = None,
    run: _Names = None,
    branch: Annotated[str | None, Option(help="Default: the default branch.")] = None,
    out: Annotated[Path, Option(metavar="FILE")] = Path("warpboard-report.html"),
    server: options.Server = None,
) -> None:
    """Write the dashboard's views as one HTML file that needs no server."""
    filters = {"suite": suite or [], "benchmark": benchmark or [], "device": device or [], "run": run or []}
    if files:
        from ..importers import import_file

        if out.exists() and any(file.exists() and file.samefile(out) for file in files):
            raise InputError(f"--out {out} would overwrite the results")
        runs = [imported for file in files for imported in import_file(file)]
        plural = {f"{name}s": values for name, values in filters.items()}
        page = load("app.report").report_on(
            runs, load("app.store.selection").Selection(**plural, branch=branch)
        )
    else:
        from ..client import Client

        page = Client(server).request("GET", "/report", params=filters | {"branch": branch}).content
    out.write_bytes(page)
    print(f"Wrote {out}")
