"""`warpboard compare` and `warpboard threshold`."""

import sys
from enum import Enum
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Exit, Option, Typer

from .. import options
from ..regression.thresholds import DEFAULT_PERCENT, parse_thresholds

commands = Typer()


class Format(str, Enum):
    table = "table"
    json = "json"
    markdown = "markdown"


class Decimal(str, Enum):
    point = "."
    comma = ","


@commands.command()
def compare(
    base: Annotated[str, Argument(help="A run's id, branch:NAME, or any file that `import` reads.")],
    new: Annotated[str, Argument(help="The same; branch:NAME is that branch's newest run.")],
    output: Annotated[Format, Option("--format")] = Format.table,
    fail_on_regression: Annotated[
        bool,
        Option(
            "--fail-on-regression",
            help="Exit with 1 on a slower, wrong or failed case, or if none was compared.",
        ),
    ] = False,
    threshold: Annotated[
        list[str] | None,
        Option(metavar="[BENCHMARK=]N%", help="The smallest change that counts. May be repeated."),
    ] = None,
    match: Annotated[
        str, Option(metavar="WORDS", help="List only the cases whose name or verdict has all these words.")
    ] = "",
    device: Annotated[str | None, Option(help="For files: the device, as for `import`.")] = None,
    suite: Annotated[str | None, Option(help="For files: the suite, as for `import`.")] = None,
    unit: Annotated[str | None, Option(help="For tables: the unit of values that state none.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="HEADER=ROLE", help="For tables, as for `import`.")
    ] = None,
    decimal: Annotated[Decimal | None, Option(help="For tables: the decimal mark.")] = None,
    rules: Annotated[
        list[str] | None, Option("--map", metavar="RULES", help="For files, as for `import`.")
    ] = None,
    machine: options.Machine = None,
    server: options.Server = None,
) -> None:
    """Tell which cases got slower or faster. Two files need no server."""
    import orjson

    from ..importers import ImportOptions
    from ..regression.report import matching, print_comparison, to_markdown
    from ..regression.sources import compare_sources

    reading = ImportOptions(
        device=device,
        suite=suite,
        unit=unit,
        column=column or [],
        decimal=decimal.value if decimal else None,
        map=rules or [],
        machine=machine,
    )
    comparison = compare_sources(base, new, parse_thresholds(threshold or ()), reading, server)
    comparison["cases"] = matching(comparison["cases"], match)
    if output is Format.json:
        sys.stdout.buffer.write(orjson.dumps(comparison, option=orjson.OPT_APPEND_NEWLINE))
    elif output is Format.markdown:
        sys.stdout.buffer.write(to_markdown(comparison).encode())
    else:
        print_comparison(comparison)
    raise Exit(int(fail_on_regression and not comparison["passed"]))


@commands.command()
def threshold(
    assignments: Annotated[list[str] | None, Argument(metavar="[BENCHMARK=N%]...")] = None,
    remove: Annotated[list[str] | None, Option(metavar="BENCHMARK", help="May be repeated.")] = None,
    server: options.Server = None,
) -> None:
    """Set the smallest change that counts on the server, and list what is set."""
    from ..client import Client

    chosen, client = parse_thresholds(assignments or ()), Client(server)
    for name in remove or ():
        client.request("DELETE", f"/thresholds/{quote(name, safe='')}")
    for name, percent in chosen.items():
        client.request("PUT", f"/thresholds/{quote(name, safe='')}", json={"percent": percent})
    listed = [f"{item['name']}={item['percent']:g}%" for item in client.get("/thresholds")["items"]]
    print("\n".join(listed) or f"None is set; the default is {DEFAULT_PERCENT:g}%.")
