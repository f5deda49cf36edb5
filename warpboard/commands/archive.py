"""`warpboard export` and `warpboard restore`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, FileBinaryRead, Typer

from .. import options
from ..parts import load

commands = Typer()


@commands.command()
def export(
    file: Annotated[Path, Argument(allow_dash=True, help="The archive to write; - is stdout.")],
    db: options.Database = None,
) -> None:
    """Write everything in the database to an archive. The server may keep running."""
    print(load("app.archive.export").export(db, file), file=sys.stderr)


@commands.command()
def restore(
    file: Annotated[FileBinaryRead, Argument(help="An archive from `export`; - is stdin.")],
    db: options.Database = None,
) -> None:
    """Fill a database that holds no runs yet from an archive. The server may keep running."""
    print(load("app.archive.restore").restore(db, file), file=sys.stderr)
