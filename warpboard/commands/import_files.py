"""`warpboard import`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from .. import import_arguments as reading
from .. import options
from ..errors import InputError

if TYPE_CHECKING:
    from ..importers import ImportOptions

commands = Typer()


def _say(path: Path, answer: dict[str, Any], server: str | None = None) -> None:
    lines = []
    for run in answer["runs"]:
        counts = ", ".join(f"{count:,} {status}" for status, count in run["counts"].items()) or "no results"
        lines.append(f"{path}: {answer['format']}, {counts}, on {', '.join(run['devices'])}")
        if server:
            lines.append(f"  {'Charts' if run['created'] else 'Imported before'}: {server}/runs/{run['id']}")
    lines += [f"  note: {note}" for note in answer["notes"]]
    if any(set(run["devices"]) == {"unknown"} for run in answer["runs"]):
        lines.append("  note: the file names no device; give --device, or name it with `warpboard devices`")
    print("\n".join(lines), file=sys.stderr)


def _convert(files: list[Path], chosen: "ImportOptions", out: str) -> None:
    from ..delivery import Delivery
    from ..importers import Upload, import_upload
    from ..importers.preview import describe

    delivery, runs = Delivery(out, None), []
    for path in files:
        if out != "-" and Path(out).resolve() == path.resolve():
            raise InputError(f"--out would overwrite {path}")
        imported = import_upload(Upload.from_path(path), chosen)
        _say(path, describe(imported))
        runs += imported.runs
    delivery.deliver(runs)


def _submit(files: list[Path], chosen: "ImportOptions", server: str | None) -> None:
    """A file that cannot be read does not hold up the others."""
    from ..client import Client, ServerError
    from ..importers import Upload

    client, refused = Client(server), False
    for path in files:
        try:
            upload = Upload.from_path(path)
            parts = [
                ("file", (upload.name, upload.data)),
                *(("samples", item) for item in upload.attachments.items()),
            ]
            query = chosen.model_dump(exclude_defaults=True)
            _say(path, client.request("POST", "/imports", params=query, files=parts).json(), client.url)
        except InputError as error:
            if isinstance(error, ServerError) and error.status not in (409, 413, 422):
                raise
            print(f"warpboard: {str(error).removeprefix(f'{client.url} answered 422: ')}", file=sys.stderr)
            refused = True
    if refused:
        raise Exit(2)


@commands.command("import")
def import_files(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="- is standard input.")],
    device: reading.Device = None,
    suite: reading.Suite = None,
    benchmark: reading.Benchmark = None,
    param: reading.Params = None,
    rules: reading.Rules = None,
    unit: reading.Unit = None,
    column: reading.Columns = None,
    decimal: reading.Decimal = None,
    commit: Annotated[str | None, Option(help="The commit that was measured.")] = None,
    branch: Annotated[str | None, Option(help="The branch that was measured.")] = None,
    machine: Annotated[str | None, Option(help="What shares history. Default: the file's host.")] = None,
    tag: options.Tags = None,
    out: options.Out = None,
    server: options.Server = None,
) -> None:
    """Import Google Benchmark, nvbench, Nsight Compute, tables and more. The format is detected."""
    facts = {"device": device, "commit": commit, "branch": branch, "machine": machine}
    chosen = reading.import_options(
        rules,
        suite=suite,
        benchmark=benchmark,
        param=param,
        unit=unit,
        column=column,
        decimal=decimal,
        tag=tag,
        **facts,
    )
    if out:
        _convert(files, chosen, out)
    else:
        _submit(files, chosen, server)
