"""Makes rows of a table whose columns are known."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ..document import Status
from ..errors import InputError
from ..params import Params, Value, normalise, parse_value
from .cells import Record
from .columns import Column
from .headers import NO_VALUE, SPREAD, slug
from .quantities import Numbers, Unit, split_quantity, unit_of
from .report import Report, Row, device
from .upload import MAX_ROWS

_PHASES = {"h2d": "h2d", "htod": "h2d", "d2h": "d2h", "dtoh": "d2h", "total": "total", "gpu_total": "total"}
_VERDICTS: dict[str, Status] = {name: status for name, status in NO_VALUE.items() if name[1:].isalpha()} | {
    "false": "wrong",
    "no": "wrong",
    "not_supported": "skipped",
}


class _Slot(NamedTuple):
    """Where a column's cells go."""

    column: Column
    metric: str
    unit: Unit


def _variant_groups(columns: list[Column]) -> dict[str | None, list[Column]]:
    """One column per variant, as in `cuBLAS (ms)  Triton (ms)`, or all for the row's own variant."""
    values = [column for column in columns if column.role == "value"]
    main = [column for column in values if column.main and slug(column.header.label) not in _PHASES]
    kinds = [column.unit and (column.unit.kind or column.unit.base) for column in main]
    rivals = [column for column, kind in zip(main, kinds, strict=True) if kind == kinds[0]]
    labels = dict.fromkeys(column.header.label for column in rivals)
    phased = any(_PHASES.get(slug(column.header.label)) in ("h2d", "d2h") for column in values)
    if len(labels) < 2 or "" in labels or phased:
        return {None: values}
    # Columns of no variant, such as a speed-up, stay with the last one.
    groups: dict[str | None, list[Column]] = {label: [] for label in labels}
    for column in values:
        groups.get(column.header.label, groups[rivals[-1].header.label]).append(column)
    return groups


def _slots(columns: list[Column], row_unit: str, row_metric: str) -> list[_Slot]:
    """The best column of each kind is that kind's metric. The others keep their own names."""
    slots: dict[str, _Slot] = {}
    phases = {column: _PHASES.get(slug(column.header.label)) for column in columns}
    for column in sorted(
        columns, key=lambda c: (not c.main, bool(phases[c]), bool(c.header.label), c.header.rank)
    ):
        unit = column.unit or unit_of(row_unit)
        own = slug(re.sub(r"[(\[].*", "", column.title))
        names = [
            unit.kind if column.header.rank != SPREAD else None,
            phases[column] if unit.kind == "time" else None,
            slug(row_metric) if row_metric and not slots else None,
            f"{slug(row_metric)}_{own}" if row_metric else None,
            own if own not in ("time", "wall", *_PHASES) else None,
            f"{own}_{column.index + 1}",
        ]
        name = next(name for name in names if name and name not in slots)
        slots[name] = _Slot(column, name, unit)
    return list(slots.values())


class TableRows:
    def __init__(self, columns: list[Column], numbers: Numbers, benchmark: str) -> None:
        self._numbers, self._benchmark = numbers, benchmark
        self._at = {column.role: column.index for column in reversed(columns)}
        self._params, self._info, self._verdicts = (
            [(column.title or "row", column.index) for column in columns if column.role == role]
            for role in ("param", "info", "status")
        )
        self._groups = _variant_groups(columns)
        # Headings that are numbers are the values of a param, not variants.
        self._swept = {label for label in self._groups if label and label.isdecimal()}
        if "variant" not in self._at and (None in self._groups or self._swept):
            self._promote_first_text(columns)
        self._slots_for = cache(lambda label, unit, metric: _slots(self._groups[label], unit, metric))
        self._value_of = cache(self._param_value)
        self._devices: dict[str, str] = {}
        self._shared_kinds = self._kinds_of_several_metrics(columns)

    def _promote_first_text(self, columns: list[Column]) -> None:
        first = next(column for column in columns if column.role != "ignore")
        if first.role == "param" and first.cells[0][:1].isalpha() and "benchmark" not in self._at:
            self._at["variant"] = self._params.pop(0)[1]

    def _kinds_of_several_metrics(self, columns: list[Column]) -> set[str | None]:
        """In a long table, two metrics that are both times are two cases, not repetitions."""
        if "metric" not in self._at:
            return set()
        metrics = columns[self._at["metric"]].cells
        units = columns[self._at["unit"]].cells if "unit" in self._at else [""] * len(metrics)
        pairs = {
            (metric, self._slots_for(label, unit, metric)[0].unit.kind)
            for metric, unit in set(zip(metrics, units, strict=True))
            for label in self._groups
        }
        kinds = [kind for _, kind in pairs if kind]
        return {kind for kind in set(kinds) if kinds.count(kind) > 1}

    def _param_value(self, cell: str) -> Value:
        value = parse_value(cell)
        if not isinstance(value, int) or "." in cell:
            quantity = split_quantity(cell) if re.search(r"\d[,.' ]\d", cell) else None
            if quantity and not quantity[1] and (number := self._numbers.parse(cell)) is not None:
                return normalise(number)
        return value

    def _read_params(self, cells: list[str]) -> Params:
        params: Params = {}
        for name, index in self._params:
            if (cell := cells[index]).startswith('{"'):
                with suppress(ValueError, RecursionError):
                    nested = json.loads(cell)
                    params |= {key: parse_value(str(value)) for key, value in nested.items() if key}
                    continue
            if cell:
                params[name] = self._value_of(cell)
        if "x_name" in params and "x_value" in params:
            name = str(params.pop("x_name"))
            params[name] = params.pop("x_value")
        return params

    def _read_values(self, row: Row, slots: list[_Slot], cells: list[str]) -> None:
        for column, metric, unit in slots:
            cell = cells[column.index]
            if quantity := split_quantity(cell):
                if (own := quantity[1]) and (own.kind, own.base) != (unit.kind, unit.base):
                    raise InputError(f"line {row.line}: {cell!r} does not fit the column {column.title!r}")
                if not (own or unit.base or column.unit) or (
                    not own and unit is column.cell_unit and not column.header.unit
                ):
                    raise InputError(f"line {row.line}: {cell!r} under {column.title!r} has no unit")
                value = self._numbers.read(quantity[0], row.line or 0, column.title)
                row.metrics[metric] = (unit.base, (own or unit).convert(value))
            elif cell.lower() not in NO_VALUE:
                raise InputError(f"line {row.line}: {cell[:40]!r} under {column.title!r} is not a number")
        if not row.metrics:
            cell = cells[slots[0].column.index]
            row.status, row.message = NO_VALUE[cell.lower()], cell or "the cell is empty"
        for title, index in self._verdicts:
            if status := _VERDICTS.get(cells[index].lower()):
                row.status, row.message = status, f"{title}: {cells[index]}"

    def _rows_of(self, line: int, cells: list[str]) -> list[Row]:
        named = {role: cells[index] for role, index in self._at.items()}
        benchmark, variant = named.get("benchmark") or self._benchmark, named.get("variant")
        params, rows = self._read_params(cells), []
        for label in self._groups:
            slots = self._slots_for(label, named.get("unit", ""), named.get("metric", ""))
            swept = label in self._swept
            own = " ".join(filter(None, (variant, None if swept else label)))
            name = " ".join(filter(None, (named.get("benchmark"), own))) or benchmark
            row = Row(
                name, benchmark, own or "default", params, suite=named.get("suite") or "default", line=line
            )
            if swept:
                row.params = params | {"column": self._value_of(label)}
            if slots[0].unit.kind in self._shared_kinds:
                row.params = row.params | {"metric": named["metric"]}
            if "device" in named:
                row.device = self._devices.setdefault(named["device"], f"gpu{len(self._devices)}")
            if self._info:
                row.extra["info"] = {title: cells[index] for title, index in self._info}
            self._read_values(row, slots, cells)
            rows.append(row)
        return rows

    def report(self, records: list[Record]) -> Report:
        if len(records) * len(self._groups) > MAX_ROWS:
            raise InputError(f"a table may have at most {MAX_ROWS:,} rows times variants: split it")
        rows = [row for line, cells in records for row in self._rows_of(line, cells)]
        return Report(rows, {label: device(name, None) for name, label in self._devices.items()})
