"""The `warpboard` command."""

import sys

import typer

from .errors import InputError
from .parts import modules_in

BAD_INPUT = 2


def build() -> typer.Typer:
    root = typer.Typer(
        help="Measure GPU kernels, keep every result, and compare kernels, sizes, devices and commits.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in modules_in("commands"):
        root.add_typer(module.commands)
    return root


def main() -> None:
    try:
        build()(prog_name="warpboard")
    except InputError as error:
        print(f"warpboard: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
