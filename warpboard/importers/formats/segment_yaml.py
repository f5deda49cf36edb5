"""The YAML of chrisliu/hetero-compute: one kernel's times on each segment of a graph."""

import re
from collections.abc import Iterator

import yaml
from pydantic import BaseModel, ConfigDict

from ...errors import InputError
from ...params import Params
from ..options import ImportOptions
from ..report import Report, Row, device
from ..upload import Upload

_START = re.compile(r"^[\"']?config[\"']?:", re.MULTILINE)
_EPOCH = re.compile(r"epoch(\d{1,9})_")
_KERNEL = re.compile(r"(bfs|sssp)_(cpu|gpu)_([a-z][a-z_]*?)((?:_\d{1,9})*)(?:\.ya?ml)?$")
_VARIANTS = {
    "cpu": {"onetoone": "pull", "one_to_one": "pull", "push_by_node": "push", "push_by_edge": "push_edges"},
    "gpu": {"onetoone": "thread", "one_to_one": "thread", "warp_min": "warp", "block_min": "block"},
}


class _Segment(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    start: int
    end: int
    avg_deg: float | None = None
    min_deg: int | None = None
    max_deg: int | None = None
    num_edges: int
    millis: float


class _Layer(BaseModel):
    segments: list[_Segment]


class _Config(BaseModel):
    device: str = ""
    kernel: str
    blocks: int | None = None
    threads: int | None = None


class _File(BaseModel):
    config: _Config
    results: list[_Layer]


def recognises(upload: Upload) -> bool:
    return bool(_START.search(upload.text)) and "millis" in upload.text


def _documents(text: str) -> Iterator[_File]:
    """The program also prints its files one after another, with no mark between them."""
    starts = [found.start() for found in _START.finditer(text)]
    if "results:" in text[: starts[0]]:
        starts[0] = 0
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        part = text[start:end]
        try:
            depth = 0
            for event in yaml.parse(part, yaml.CBaseLoader):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(
                    event, yaml.CollectionEndEvent
                )
                if depth > 8 or isinstance(event, yaml.AliasEvent):
                    raise InputError("segment YAML has no aliases or deep nesting")
            # The base loader builds only strings, lists and dicts.
            yield _File.model_validate(next(yaml.load_all(part, yaml.CBaseLoader)))
        except yaml.MarkedYAMLError as error:
            line = text.count("\n", 0, start) + (error.problem_mark.line if error.problem_mark else 0) + 1
            raise InputError(f"broken YAML at line {line}: {error.problem}") from None
        except yaml.YAMLError as error:
            raise InputError(f"broken YAML: {error}") from None


def _report(file: _File, upload: Upload, options: ImportOptions) -> Report:
    stated = re.sub(r"[\s-]+", "_", file.config.kernel.lower())
    # The program swaps the names of its two CPU push kernels inside the file, and not in the file's name.
    kernel = (_KERNEL.search(upload.name) if "push_by" in stated else None) or _KERNEL.match(stated)
    epoch = _EPOCH.search(upload.name)
    search, kind, name, launch = kernel.groups() if kernel else ("bfs" if epoch else "sssp", None, stated, "")
    variant = _VARIANTS.get(kind or "", {}).get(name, name).replace("_", "-")
    variant = f"cpu-{variant}" if kind == "cpu" else variant
    sizes = reversed([int(number) for number in launch.split("_") if number])
    params: Params = dict(zip(("threads", "blocks"), sizes, strict=False))
    params |= file.config.model_dump(include={"blocks", "threads"}, exclude_none=True)
    if search == "bfs" and epoch:
        params["epoch"] = int(epoch[1])
    elif search == "bfs" and "epoch" not in options.params:
        raise InputError(
            "a BFS file's epoch is only in its name, epoch<k>_<kernel>.yaml: give --param epoch=K"
        )
    label = "cpu" if kind == "cpu" else "gpu0"
    report = Report(devices={label: device(file.config.device, kind)})
    for layer in file.results:
        for index, segment in enumerate(layer.segments):
            place: Params = {"segments": len(layer.segments), "segment": index}
            row = Row(
                file.config.kernel, f"{search}_segment", variant, place | params, suite="graph", device=label
            )
            row.metrics["time"] = ("s", segment.millis / 1e3)
            # Half the arcs, so that the derived rate is the file's `gteps`.
            row.extra["work"] = {"edges": segment.num_edges / 2}
            row.extra["info"] = segment.model_dump(exclude={"millis"}, exclude_none=True)
            report.rows.append(row)
    return report


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    return (_report(file, upload, options) for file in _documents(upload.text))
