"""`warpboard compare` and `warpboard threshold`."""

import sys
from typing import Annotated, Literal
from urllib.parse import quote

from typer import Argument, Exit, Option, Typer

from .. import import_arguments as reading
from .. import options
from ..regression.thresholds import DEFAULT_PERCENT, parse_thresholds

commands = Typer()


@commands.command()
def compare(
    base: Annotated[str, Argument(help="A run's id, branch:NAME, or any file that `import` reads.")],
    new: Annotated[str, Argument(help="The same; branch:NAME is that branch's newest run.")],
    output: Annotated[Literal["table", "json", "markdown"], Option("--format")] = "table",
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
    device: reading.Device = None,
    suite: reading.Suite = None,
    unit: reading.Unit = None,
    column: reading.Columns = None,
    decimal: reading.Decimal = None,
    rules: reading.Rules = None,
    machine: options.Machine = None,
    server: options.Server = None,
) -> None:
    """Tell which cases got slower or faster. Two files need no server, and are read as by `import`."""
    from ..regression.cases import to_json
    from ..regression.report import matching, print_comparison, to_markdown
    from ..regression.sources import compare_sources

    chosen = reading.import_options(
        rules, device=device, suite=suite, unit=unit, column=column, decimal=decimal, machine=machine
    )
    comparison = compare_sources(base, new, parse_thresholds(threshold or ()), chosen, server)
    comparison["cases"] = matching(comparison["cases"], match)
    if output == "json":
        sys.stdout.buffer.write(to_json(comparison) + b"\n")
    elif output == "markdown":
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
