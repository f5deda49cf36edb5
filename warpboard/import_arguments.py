"""The options of the commands that read other tools' output."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from .errors import InputError

if TYPE_CHECKING:
    from .importers import ImportOptions


DecimalMark = Literal[".", ","]
Device = Annotated[str | None, Option(metavar="NAME", help="Default: the file's own, else unknown.")]
Suite = Annotated[str | None, Option(help="The suite of every result.")]
Benchmark = Annotated[str | None, Option(help="The benchmark of a table that names none.")]
Params = Annotated[
    list[str] | None, Option("--param", metavar="K=V", help="Set on every result. May be repeated.")
]
Rules = Annotated[
    list[str] | None,
    Option("--map", metavar="RULES", help="A file of rules, or one: 'BM_{variant}/{n} -> benchmark=copy'."),
]
Unit = Annotated[str | None, Option(help="The unit of a table's values where it states none: ms, GB/s.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="HEADER=ROLE", help="A unit, or param, benchmark, variant, device or ignore."),
]
Decimal = Annotated[DecimalMark | None, Option(help="A table's decimal mark, where 1,234 leaves it open.")]


def _rule_texts(arguments: list[str] | None) -> list[str]:
    try:
        return [
            text if "->" in text or "{" in text else Path(text).read_text(encoding="utf-8-sig")
            for text in arguments or ()
        ]
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"--map takes a rule or a UTF-8 file of rules: {error}") from None


def import_options(rules: list[str] | None, **options: str | list[str] | None) -> "ImportOptions":
    """`options` are the other fields of ImportOptions."""
    from .importers import ImportOptions

    given = {name: value for name, value in options.items() if value is not None}
    chosen = ImportOptions.model_validate(given | {"map": _rule_texts(rules)})
    chosen.check()
    return chosen
