"""Compares any two of a file, a stored run and a branch, asking a server only when one of them needs it."""

import sys
from pathlib import Path
from typing import Any

from ..client import Client, ServerError
from ..document import Run
from ..errors import InputError
from ..gate import compare_on_server
from ..importers import ImportOptions, Upload, import_upload
from ..stored_runs import download_run, is_run_id
from .documents import compare_documents, join_runs
from .sides import BRANCH_PREFIX
from .thresholds import Thresholds, overridden


def _read(name: str, options: ImportOptions) -> list[Run] | None:
    """None unless it is a file."""
    if name.startswith(BRANCH_PREFIX) or is_run_id(name):
        return None
    imported = import_upload(Upload.from_path(Path(name)), options)
    for note in imported.notes:
        if note.startswith("left out"):
            print(f"note: {name}: {note}", file=sys.stderr)
    return imported.runs


def _download(client: Client, name: str) -> Run:
    on_branch = name.startswith(BRANCH_PREFIX)
    return download_run(
        client, client.get("/compare", base=name, new=name)["new"]["id"] if on_branch else name
    )


def compare_sources(
    base: str, new: str, thresholds: Thresholds, options: ImportOptions, server: str | None
) -> dict[str, Any]:
    base_runs, new_runs = _read(base, options), _read(new, options)
    if base_runs and new_runs:
        return compare_documents(base_runs, new_runs, thresholds, (base, new))
    overrides = [f"{name}={percent}%" for name, percent in thresholds.items()]
    try:
        client = Client(server)
        if base_runs:
            stored = {item["name"]: item["percent"] for item in client.get("/thresholds")["items"]}
            return compare_documents(
                base_runs, [_download(client, new)], overridden(stored, thresholds), (base, new)
            )
        if not new_runs:
            return dict(client.get("/compare", base=base, new=new, threshold=overrides))
        comparison = compare_on_server(client, base, join_runs(new_runs), threshold=overrides)
    except ServerError as error:
        sides = ((base, base_runs), (new, new_runs))
        ids = [name for name, runs in sides if not runs and not name.startswith(BRANCH_PREFIX)]
        if ids and error.status in (None, 404):
            raise InputError(f"no file is named {' or '.join(ids)}, and {error}") from None
        raise
    comparison["new"]["name"] = new
    return comparison
