"""The `warpboard` command."""

import sys
from typing import Annotated

import typer

from .errors import InputError
from .parts import load, modules_in

BAD_INPUT = 2
# The help lists these modules' commands first.
EVERYDAY = ("serve", "run", "machine", "import_files", "exec_command", "compare")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("warpboard"))
        raise typer.Exit


def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Measure GPU kernels, keep every result, and compare kernels, sizes, devices and commits."""


def build() -> typer.Typer:
    root = typer.Typer(
        callback=_root,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in dict.fromkeys([*(load(f"commands.{name}") for name in EVERYDAY), *modules_in("commands")]):
        root.add_typer(module.commands)
    return root


def main() -> None:
    try:
        build()(prog_name="warpboard")
    # A traceback exits with 1, which would pass for a regression.
    except (InputError, OSError) as error:
        print(f"warpboard: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
