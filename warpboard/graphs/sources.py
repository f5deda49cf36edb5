"""The results that a command line names: in files, in folders of segment YAML, or on a server."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..client import Client, ServerError
from ..devices import Model, model_of
from ..document import Run
from ..errors import InputError
from ..importers import import_file
from ..limits import MAX_PAGE_SIZE
from ..params import among_overrides, parse_overrides
from ..stored_runs import download_run, is_run_id
from .studies import BENCHMARKS, SUITE, Point, Study, find_studies


def _runs(source: str, server: str | None) -> list[Run]:
    path = Path(source)
    if path.is_dir():
        return [run for file in sorted(path.rglob("*.y*ml")) for run in import_file(file)]
    if not is_run_id(source):
        return import_file(path)
    try:
        return [download_run(Client(server), source)]
    except ServerError as error:
        raise InputError(f"no file is named {source}, and {error}") from None


def read_points(sources: Sequence[str], server: str | None) -> Iterator[Point]:
    """Runs that describe one model of device give it one name."""
    names: dict[tuple[Model, str | None], str] = {}
    for run in (run for source in sources for run in _runs(source, server)):
        facts: dict[str, dict[str, Any]] = {}
        for label, device in run.devices.items():
            model = model_of(device)
            kind = device.kind if model.unnamed else None
            key = next((known for known in names if known[0].fits(model) and known[1] == kind), (model, kind))
            name = f"unknown {(kind or 'device').upper()}" if model.unnamed else device.name
            names.setdefault(key, f"{name} (no. {len(names) + 1})" if name in names.values() else name)
            started = run.started_at and run.started_at.isoformat()
            facts[label] = {"device": names[key], "device_kind": device.kind, "at": started}
        yield from (result.model_dump(exclude_none=True) | facts[result.device] for result in run.results)


def _latest_points(server: str | None) -> Iterator[Point]:
    client, cursor = Client(server), None
    while True:
        page = client.get("/results", suite=SUITE, benchmark=BENCHMARKS, limit=MAX_PAGE_SIZE, cursor=cursor)
        yield from page["items"]
        if not (cursor := page["next"]):
            return


def read_studies(
    sources: Sequence[str], server: str | None, benchmark: str | None, params: Sequence[str]
) -> list[Study]:
    """The studies of `sources`, or else the server's, that have the benchmark and the `K=V` params."""
    wanted = parse_overrides(params)
    found = find_studies(read_points(sources, server) if sources else _latest_points(server))
    if not found:
        raise InputError("there are no segment results: measure them with `warpboard run graph`")
    chosen = [
        study
        for study in found
        if benchmark in (None, study.benchmark, study.search) and among_overrides(study.params, wanted)
    ]
    if not chosen:
        raise InputError(f"no segment results match; there are: {'; '.join(study.name for study in found)}")
    return chosen
