"""The options of the commands that compare."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option


def _in_a_folder(path: Path | None) -> Path | None:
    if path and not path.parent.is_dir():
        raise BadParameter(f"there is no folder {path.parent}")
    return path


Against = Annotated[
    str | None,
    Option(
        metavar="branch:NAME or RUN",
        help="Compare with this, measure doubtful cases again, and exit with 1 on a regression.",
    ),
]
Report = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        dir_okay=False,
        callback=_in_a_folder,
        help="With --against, write the comparison here as Markdown.",
    ),
]
