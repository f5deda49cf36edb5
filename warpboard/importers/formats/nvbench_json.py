"""nvbench's JSON. Schema 1 has lists of named things; before it they were objects keyed by name."""

import struct
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, TypeAdapter, model_validator

from ...errors import InputError
from ...limits import MAX_SAMPLES, MAX_VALUES
from ...params import parse_value
from ..options import ImportOptions
from ..report import Report, Row, device, facts
from ..upload import Upload
from .nvbench import choose_time, skip, state_row

_METRICS = {
    "time": ("nv/cold/time/gpu/mean", "Average GPU Time (Cold)"),
    "cpu_time": ("nv/cold/time/cpu/mean", "nv/cpu_only/time/cpu/mean", "Average CPU Time (Cold)"),
    "batch_time": ("nv/batch/time/gpu/mean", "Average GPU Time (Batch)"),
    "noise": ("nv/cold/time/gpu/stdev/relative", "GPU Relative Standard Deviation (Cold)"),
    "items_rate": ("nv/cold/bw/item_rate", "nv/cpu_only/bw/item_rate", "Element Throughput"),
    "bytes_rate": ("nv/cold/bw/global/bytes_per_second", "Average Global Memory Throughput"),
}
_METRIC_OF = {tag: metric for metric, tags in _METRICS.items() for tag in tags}
_UNITS = {"duration": "s", "item_rate": "items/s", "byte_rate": "B/s", "bytes": "B", "frequency": "Hz"}
_FLOAT = TypeAdapter(float)
_Item = TypeVar("_Item")


def _as_list(items: Any) -> Any:
    if isinstance(items, dict):
        return [{"name": name} | item if isinstance(item, dict) else item for name, item in items.items()]
    return items or []


_Named = Annotated[list[_Item], BeforeValidator(_as_list)]


class _Value(BaseModel):
    name: str
    value: str | int | float | None = None


class _Summary(BaseModel):
    tag: str
    hint: str | None = None
    data: _Named[_Value] = []

    @model_validator(mode="before")
    @classmethod
    def _from_old_schema(cls, summary: Any) -> Any:
        if not isinstance(summary, dict) or "tag" in summary:
            return summary
        values = {name: item for name, item in summary.items() if isinstance(item, dict)}
        hint = values.get("hint", {}).get("value")
        return {"tag": summary.get("name"), "hint": hint, "data": summary.get("values", values)}

    def get(self, name: str) -> str | int | float | None:
        return next((item.value for item in self.data if item.name == name), None)


class _State(BaseModel):
    name: str = ""
    device: int | None = None
    axis_values: _Named[_Value] = []
    summaries: _Named[_Summary] = []
    is_skipped: bool = False
    skip_reason: str = ""


class _Benchmark(BaseModel):
    name: str
    states: _Named[_State]


class _Device(BaseModel):
    id: int
    name: str
    number_of_sms: int | None = None


class _File(BaseModel):
    devices: _Named[_Device] = []
    benchmarks: list[_Benchmark]


def recognises(upload: Upload) -> bool:
    return bool(upload.documents_with("benchmarks", "states"))


def _samples(summary: _Summary, upload: Upload) -> list[float] | None:
    """Only files that came with the upload are read, never the path that the JSON names."""
    name = str(summary.get("filename")).replace("\\", "/").rpartition("/")[2]
    if (data := upload.attachments.get(name)) is None:
        upload.note(f"the binary samples ({upload.name}-bin) were not found, so times are nvbench's means")
        return None
    count = len(data) // 4
    if len(data) % 4 or str(count) != str(summary.get("size")):
        raise InputError(f"{name} has {len(data)} bytes, which is not {summary.get('size')} float32 samples")
    if count > MAX_SAMPLES:
        upload.note(f"a result keeps its first {MAX_SAMPLES:,} samples")
    upload.samples_read += min(count, MAX_SAMPLES)
    if upload.samples_read > MAX_VALUES:
        raise InputError(f"a run may have at most {MAX_VALUES:,} values: import it without its samples")
    return list(struct.unpack_from(f"<{min(count, MAX_SAMPLES)}f", data))


def _row(benchmark: str, state: _State, upload: Upload) -> Row:
    params = {axis.name: parse_value(str(axis.value)) for axis in state.axis_values}
    row = state_row(benchmark, state.name, params, state.device)
    samples, info = None, {}
    for summary in state.summaries:
        value = summary.get("value")
        metric = _METRIC_OF.get(summary.tag)
        if summary.hint == "file/sample_times" or summary.tag.startswith("nv/json/bin:"):
            samples = _samples(summary, upload)
        elif value is not None and (metric or summary.hint in _UNITS) and "walltime" not in summary.tag:
            name = metric or summary.tag.removeprefix("nv/")
            unit = "s" if name.endswith("time") else _UNITS.get(summary.hint or "", "")
            row.metrics[name] = (unit, _FLOAT.validate_python(value))
        elif value is not None:
            info[summary.tag.removeprefix("nv/")] = parse_value(str(value))
    choose_time(row)
    if samples:
        row.metrics["time"] = ("s", samples)
    row.extra["info"] = facts(info)
    if state.is_skipped:
        skip(row, state.skip_reason)
    return row


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for document in upload.documents_with("benchmarks", "states"):
        file = _File.model_validate(document)
        cards = {f"gpu{card.id}": device(card.name, sm_count=card.number_of_sms) for card in file.devices}
        for benchmark in file.benchmarks:
            yield Report([_row(benchmark.name, state, upload) for state in benchmark.states], cards)
