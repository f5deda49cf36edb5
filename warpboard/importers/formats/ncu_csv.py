"""Nsight Compute's CSV: a row for each metric, or the raw page's row for each launch."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...errors import InputError
from ..grids import Grid
from ..layout import Layout
from ..options import ImportOptions
from ..quantities import known_unit
from ..report import Report, Row, device
from ..upload import Upload

_DURATIONS = ("Duration", "gpu__time_duration.sum", "gpu__time_duration.avg")
_SM_COUNTS = ("# SMs", "device__attribute_multiprocessor_count")
_LAUNCH = ("ID", "Process ID", "Kernel Name", "Grid Size", "Block Size", "Device")
# Values are whole or have two decimals, so three digits after a mark are thousands in any locale.
_NUMBER = re.compile(
    r"(-?\d{1,3}(?:[,.' ]\d{3})+|-?\d+)(?:[.,](\d{1,2}|\d{4,}))?([eE][-+]?\d+)?(?: \(\d+\))?"
)
_LAYOUT = Layout(
    ("Process Name", "Host Name"), (*_LAUNCH, "Section Name", "Metric Name", "Metric Unit", "Metric Value")
)


class _Reading(NamedTuple):
    line: int
    section: str
    name: str
    unit: str
    value: str


Launches = dict[tuple[str, ...], list[_Reading]]


def recognises(upload: Upload) -> bool:
    return bool(_LAYOUT.delimiter(upload))


@lru_cache(maxsize=256)
def _base_unit(unit: str) -> tuple[str, float]:
    """ncu picks a prefix for each value: `Kbyte/usecond` is ("byte/s", 1e9)."""
    names, scale = [], 1.0
    for position, part in enumerate(unit.split("/")):
        factor, known = 1.0, known_unit(part)
        if known and known.kind == "time":
            part, factor = "s", known.convert(1)
        elif prefixed := re.fullmatch(r"([KMGT])(byte|hz)", part):
            part, factor = prefixed[2], 1000.0 ** " KMGT".index(prefixed[1])
        names.append(part)
        scale = scale / factor if position else scale * factor
    return "/".join(names), scale


def _number(text: str) -> float | None:
    found = _NUMBER.fullmatch(text)
    return float(f"{re.sub(r'[^0-9-]', '', found[1])}.{found[2] or 0}{found[3] or ''}") if found else None


def _launches(grid: Grid, upload: Upload) -> Launches:
    at = {title: index for index, title in enumerate(grid.header)}
    value = at.get("Metric Value", at.get("Average"))
    rows = grid.whole_rows(upload, None if value is None else value + 1)
    launches: Launches = {}
    if "Kernel Name" not in at or (value is not None and not at.keys() >= {"Metric Name", "Metric Unit"}):
        raise InputError(f"line {grid.line}: Nsight Compute's kernel or metric columns are missing")
    if value is None and (not rows or rows[0][1][at["Kernel Name"]]):
        raise InputError(f"line {grid.line + 1}: the raw page's row of units is missing")
    units = rows.pop(0)[1] if value is None else []
    for line, cells in rows:
        readings = launches.setdefault(
            tuple(cells[at[title]] if title in at else "" for title in _LAUNCH), []
        )
        if value is None:
            columns = zip(grid.header, units, cells, strict=True)
            readings += [_Reading(line, "", *column) for column in columns if "__" in column[0]]
        elif name := cells[at["Metric Name"]]:
            section = cells[at["Section Name"]] if "Section Name" in at else ""
            readings.append(_Reading(line, section, name, cells[at["Metric Unit"]], cells[value]))
    return launches


def _without_signature(kernel: str) -> str:
    depth = 0
    for index in reversed(range(len(kernel)) if kernel.endswith(")") else ()):
        depth += (kernel[index] == ")") - (kernel[index] == "(")
        if not depth:
            return kernel[:index].removeprefix("void ").strip() or kernel
    return kernel


def _model(card: str) -> str | None:
    """`Device` is an ordinal, or in some versions `NAME (ordinal)`."""
    return re.sub(r" \(\d+\)$", "", card) if card[:1].isalpha() else None


def _row(kernel: str, shape: dict[str, str], readings: list[_Reading]) -> Row:
    row = Row(
        kernel, _without_signature(kernel), line=readings[0].line, extra={"conditions": {"timer": "ncu"}}
    )
    row.params = {name: "x".join(re.findall(r"\d+", text)) for name, text in shape.items() if text}
    # The time comes first, since a result keeps only so many metrics.
    for reading in sorted(readings, key=lambda reading: reading.name not in _DURATIONS):
        number, (unit, scale) = _number(reading.value), _base_unit(reading.unit)
        if reading.name in _DURATIONS and "time" not in row.metrics and reading.value.lower() != "n/a":
            if number is None or unit != "s":
                raise InputError(f"line {reading.line}: '{reading.value} {reading.unit}' is not a duration")
            row.metrics["time"] = (unit, number * scale)
        elif number is not None and not reading.name.startswith("device__attribute"):
            name = f"{reading.section}: {reading.name}" if reading.name in row.metrics else reading.name
            row.metrics[name] = (unit, number * scale)
    return row


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for grid in _LAYOUT.grids(upload):
        report, labels = Report(), dict[str, str]()
        for (_, _, kernel, grid_size, block_size, card), readings in _launches(grid, upload).items():
            if not readings:
                continue
            row = _row(kernel, {"grid": grid_size, "block": block_size}, readings)
            row.device = labels.setdefault(card, f"gpu{len(labels)}")
            if row.device not in report.devices:
                stated = {reading.name: reading.value for reading in readings}
                name = stated.get("device__attribute_display_name") or _model(card)
                sm_count = next((_number(stated[key]) for key in _SM_COUNTS if key in stated), None)
                report.devices[row.device] = device(name, sm_count=sm_count and round(min(sm_count, 1e9)))
            report.rows.append(row)
        yield report
