"""Options that several commands take."""

from typing import Annotated

from typer import Option

Server = Annotated[
    str | None,
    Option(metavar="URL", help="Default: WARPBOARD_SERVER, else the server running on this machine."),
]
Database = Annotated[
    str | None,
    Option("--db", metavar="URL", envvar="WARPBOARD_DB", help="Default: SQLite in the data folder."),
]
Out = Annotated[
    str | None, Option(metavar="FILE", help="Write run documents here instead of submitting; - is stdout.")
]
Machine = Annotated[
    str | None, Option(envvar="WARPBOARD_MACHINE", help="What shares history. Default: the GPU's UUID.")
]
Commit = Annotated[str | None, Option(help="Default: from CI variables, else git.")]
Branch = Annotated[str | None, Option(help="Default: from CI variables, else git.")]
Benchmarks = Annotated[list[str] | None, Option(metavar="NAME", help="Only this benchmark. May be repeated.")]
Variants = Annotated[list[str] | None, Option(metavar="NAME", help="Only this variant. May be repeated.")]
Tags = Annotated[list[str] | None, Option("--tag", metavar="K=V", help="Label the run. May be repeated.")]


def parse_tags(assignments: list[str] | None) -> dict[str, bool | int | float | str | None] | None:
    pairs = (assignment.partition("=") for assignment in assignments or [])
    return {name: value for name, _, value in pairs} or None
