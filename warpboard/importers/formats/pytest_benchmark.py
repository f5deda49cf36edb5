"""pytest-benchmark's JSON."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ...params import Params
from ..options import ImportOptions
from ..report import MAIN_DEVICE, Report, Row, device, facts, moment
from ..upload import Upload


class _Stats(BaseModel):
    median: float
    rounds: int | None = None
    data: list[float] = []


class _Entry(BaseModel):
    name: str
    fullname: str | None = None
    group: str | None = None
    params: dict[str, Any] | None = None
    extra_info: dict[str, Any] = {}
    stats: _Stats


class _Commit(BaseModel):
    id: str = ""
    branch: str = ""
    dirty: bool = False
    time: str | None = None


class _File(BaseModel):
    machine_info: dict[str, Any] = {}
    commit_info: _Commit = _Commit()
    datetime: str | None = None
    benchmarks: list[_Entry]


def recognises(upload: Upload) -> bool:
    return bool(upload.documents_with("benchmarks", "stats"))


def _row(entry: _Entry, shared_name: bool) -> Row:
    name = entry.fullname or entry.name if shared_name else entry.name
    benchmark, _, test_id = name.partition("[")
    stated = entry.params or {}
    # An object is written as its repr, whose address changes; pytest's own id stands in for it.
    params: Params = facts({k: v for k, v in stated.items() if not str(v).startswith("UNSERIALIZABLE")}) or {}
    if test_id and (not stated or len(params) < len(stated)):
        params["id"] = test_id.removesuffix("]")
    extra = {
        "protocol": facts({"rounds": entry.stats.rounds}),
        "info": facts({"group": entry.group} | entry.extra_info),
    }
    return Row(
        name,
        benchmark,
        "default",
        params,
        {"time": ("s", entry.stats.data or entry.stats.median)},
        extra=extra,
    )


def _gpu(machine: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Only a conftest adds a GPU. The CPU, which is always there, may not be what was measured."""
    gpu = machine.get("gpu") or machine.get("gpu_name")
    name = gpu.get("name") if isinstance(gpu, dict) else gpu
    if not isinstance(name, str):
        return {}
    return {MAIN_DEVICE: device(re.sub(r"UNSERIALIZABLE\[b'(.*)'\]", r"\1", name))}


def _source(commit: _Commit) -> dict[str, Any] | None:
    if commit.id in ("", "unversioned", "unknown"):
        return None
    branch = None if commit.branch.startswith("(") else commit.branch or None
    return {"commit": commit.id, "branch": branch, "dirty": commit.dirty, "committed_at": moment(commit.time)}


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for document in upload.documents_with("benchmarks", "stats"):
        file = _File.model_validate(document)
        names, machine = Counter(entry.name for entry in file.benchmarks), file.machine_info
        cpu = machine["cpu"].get("brand_raw") if isinstance(machine.get("cpu"), dict) else None
        header = {
            "started_at": moment(file.datetime),
            "host": machine.get("node") or None,
            "source": _source(file.commit_info),
            "environment": facts(machine | {"cpu": cpu}),
        }
        yield Report([_row(entry, names[entry.name] > 1) for entry in file.benchmarks], _gpu(machine), header)
