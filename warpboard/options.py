"""Options that several commands take."""

from typing import Annotated

from typer import Argument, Option

from . import suite
from .errors import InputError

Targets = Annotated[
    list[str] | None, Argument(metavar="SUITE|FILE.py", help="Default: every installed suite.")
]
Preset = Annotated[suite.Preset, Option(help="Which sizes to measure.")]
Overrides = Annotated[
    list[str] | None, Option(metavar="K=V", help="n=1e8, n=1,100 or m,n,k=64x32x16. May be repeated.")
]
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
    str | None,
    Option(metavar="NAME", envvar="WARPBOARD_MACHINE", help="What shares history. Default: the GPU's UUID."),
]
Commit = Annotated[str | None, Option(metavar="HASH", help="Default: from CI variables, else git.")]
Branch = Annotated[str | None, Option(metavar="NAME", help="Default: from CI variables, else git.")]
Benchmarks = Annotated[list[str] | None, Option(metavar="NAME", help="Only this benchmark. May be repeated.")]
Variants = Annotated[list[str] | None, Option(metavar="NAME", help="Only this variant. May be repeated.")]
Tags = Annotated[list[str] | None, Option("--tag", metavar="K=V", help="Label the run. May be repeated.")]


def parse_tags(assignments: list[str] | None) -> dict[str, bool | int | float | str | None] | None:
    from pydantic import TypeAdapter, ValidationError

    from .document import Facts

    pairs = (assignment.partition("=") for assignment in assignments or [])
    try:
        return TypeAdapter(Facts).validate_python({name: value for name, _, value in pairs}) or None
    except ValidationError as error:
        raise InputError(f"cannot read --tag: {error.errors()[0]['msg']}") from None
