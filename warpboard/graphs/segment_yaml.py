"""Segment results as the YAML files of chrisliu/hetero-compute."""

import re
from collections import defaultdict
from collections.abc import Iterator

import yaml

from .studies import SEGMENT_FACTS, SHAPE_PARAMS, Row, Study

LONGEST_NAME = 100


def _file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:LONGEST_NAME] or "unnamed"


def _segment(row: Row) -> Row:
    figures = {name: row[name] for name in SEGMENT_FACTS} | {
        "millis": row["seconds"] * 1e3,
        "gteps": row["gteps"],
    }
    return {name: value for name, value in figures.items() if value is not None}


def yaml_files(studies: list[Study]) -> Iterator[tuple[str, str]]:
    """A path and a text for each study, device, kernel and epoch. The epoch is only in the name."""
    paths: set[str] = set()
    for study in studies:
        files = defaultdict(list)
        for row in study.rows:
            files[row["device"], row["kernel"], row["epoch"]].append(row)
        for (device, _, epoch), rows in files.items():
            variant = rows[0]["variant"]
            kind = "cpu" if study.devices[device] == "cpu" or variant.startswith("cpu-") else "gpu"
            kernel = _file_name(f"{study.search}_{kind}_{variant.removeprefix('cpu-')}")
            shape = {name: rows[0][name] for name in SHAPE_PARAMS if rows[0][name] is not None}
            prefix = f"epoch{epoch}_" if study.search == "bfs" else ""
            name = _file_name("_".join((prefix + kernel, *map(str, shape.values()))))
            folder = f"{_file_name(study.name)}/{_file_name(device)}"
            # Names that differ only in what a path cannot hold must not overwrite each other.
            while (path := f"{folder}/{name}.yaml").lower() in paths:
                folder += "_"
            paths.add(path.lower())
            content = {
                "config": {"device": device, "kernel": kernel, **shape},
                "results": [{"segments": list(map(_segment, rows))}],
            }
            yield path, yaml.safe_dump(content, sort_keys=False)
