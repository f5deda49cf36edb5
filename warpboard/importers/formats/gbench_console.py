"""Google Benchmark's console output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError
from ..options import ImportOptions
from ..preamble import find_devices, find_start
from ..report import Report
from ..upload import Upload
from .gbench import COMPLEXITY, SECONDS, Record, rows_of

_NUMBER = r"-?(?:\d+(?:[.,]\d+)?(?:e[+-]?\d+)?|nan|inf)"
_UNIT = "ns|us|µs|ms|s|%"
_HEADER = re.compile(r"Benchmark\s+Time(?:\((\w+)\))?\s+CPU(?:\(\w+\))?\s+Iterations")
# Only times below 1 get three decimals, so no reporter wrote 1,234.
_TIME = rf"(?![1-9]\d*,\d\d\d)({_NUMBER}) *({_UNIT})"
_TIMES = re.compile(rf"\s{_TIME}\s+{_TIME}\s+(\d+)(?!\S)")
# Before 2016 the unit stood in the header.
_BARE_TIMES = re.compile(r"\s(\d+)()\s+(\d+)()\s+(\d+)(?!\S)")
_NOT_RUN = re.compile(r"\s(ERROR OCCURRED|SKIPPED): '(.*?)'?$")
_PART_OF_A_ROW = re.compile(
    rf"\s\d[\d.,]* (?:{_UNIT})\s+\d|^[^\s/_]*[/_]\S*(?<![:=])\s+[\d.,]+(?: ?[nmu]?s?)?$"
)
_COUNTER = re.compile(rf"({_NUMBER})(?:([kKMGTPEZY])(i?)|([munpfazy]))?(B/s|/s|s|%)?")


@dataclass
class _Table:
    preamble: list[str]
    #: The header after `Iterations`, where counters are columns.
    columns: str = ""
    unit: str | None = None
    records: list[Record] = field(default_factory=list)


def recognises(upload: Upload) -> bool:
    return bool(_HEADER.search(upload.text)) or any(
        _TIMES.search(line) and not any(mark in line for mark in "|;\t") for line in upload.lines[:3]
    )


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _count(record: Record, name: str, found: re.Match[str], binary: bool = False) -> None:
    """`bytes_per_second` is 1024-based, whether or not the library's version writes the `i`."""
    digits, large, marked, small, unit = found.groups("")
    base = 1024.0 if marked or binary or name == "bytes_per_second" else 1000.0
    power = " KMGTPEZY".index(large.upper()) if large else -" munpfazy".index(small or " ")
    record.count(name, _number(digits) * base**power, {"/s": "1/s"}.get(unit, unit))


def _column_names(header: str, ends: list[int]) -> list[str]:
    """Names may hold spaces, and end where their values do."""
    words = list(re.finditer(r"\S+", header))
    names, first = [], 0
    for position, end in enumerate(ends[: len(words)]):
        spare = max(len(words) - first - (len(ends) - position), 0)
        choices = range(first, first + spare + 1)
        last = min(choices, key=lambda index: abs(words[index].end() - end))
        last = choices[-1] if position == len(ends) - 1 else last
        names.append(" ".join(word[0] for word in words[first : last + 1]))
        first = last + 1
    return names


def _read_tail(record: Record, tail: str, columns: str) -> None:
    """The counters and label that follow the iterations."""
    if columns:
        cells = []
        for word in re.finditer(r"\S+", tail):
            if not (found := _COUNTER.fullmatch(word[0])):
                break
            cells.append((found, word.end()))
        names = _column_names(columns, [end for _, end in cells])
        for name, (found, _) in zip(names, cells, strict=False):
            _count(record, name, found)
        tail = tail[cells[len(names) - 1][1] :] if names else tail
    label: list[str] = []
    for text in tail.split():
        name, _, value = text.rpartition("=")
        found = _COUNTER.fullmatch(value)
        if found and name:
            _count(record, " ".join([*label, name]) if name[0] in "([" else name, found)
            label = [] if name[0] in "([" else label
        elif found and found[5] == "B/s":
            _count(record, "bytes_per_second", found)
        elif text == "items/s" and label and (found := _COUNTER.fullmatch(label[-1])):
            _count(record, "items_per_second", found, binary=True)
            label.pop()
        else:
            label.append(text)
    record.label = " ".join(label) or None


def _record(line: str, number: int, table: _Table) -> Record | None:
    if found := (_BARE_TIMES if table.unit else _TIMES).search(line):
        record = Record(line[: found.start()].strip(), number, float(found[5]))
        for metric, digits, unit in (("time", found[1], found[2]), ("cpu_time", found[3], found[4])):
            if per_second := SECONDS.get(unit or table.unit or ""):
                record.metrics[metric] = ("s", _number(digits) / per_second)
        _read_tail(record, line[found.end() :], table.columns)
    elif found := _NOT_RUN.search(line):
        record = Record(line[: found.start()].strip(), number, message=found[2])
        record.status = "skipped" if found[1] == "SKIPPED" else "failed"
    elif name := next((word for word in line.split() if word.endswith(COMPLEXITY)), None):
        record = Record(name)
    else:
        return None
    if not record.name:
        raise InputError(f"line {number} has times but no name; is the line wrapped?")
    return record


def _tables(upload: Upload) -> list[_Table]:
    has_aggregates = "_stddev" in upload.text
    tables = [_Table([])]
    pending: list[str] = []
    left_out: list[int] = []
    for number, line in enumerate(upload.lines, 1):
        line, table = line.rstrip(), tables[-1]
        if header := _HEADER.search(line):
            columns = line[header.end() :].replace("UserCounters...", "").rstrip()
            # The reporter repeats its header when the counters change, even between repetitions.
            if pending or columns == table.columns or not has_aggregates or len(tables) == 1:
                named = any(text.startswith("Run on") for text in pending) or find_devices(pending)
                tables.append(_Table(pending if named else table.preamble or pending))
            tables[-1].columns, tables[-1].unit, pending = columns, header[1], []
        elif record := _record(line, number, table):
            table.records.append(record)
            left_out += range(number - len(pending), number)
            pending = []
        elif len(tables) > 1 and _PART_OF_A_ROW.search(line):
            raise InputError(f"line {number} is not a whole row; is it cut off or wrapped? {line[:80]!r}")
        elif pending or line.strip("-` "):
            pending.append(line)
    upload.note_lines(left_out, "not results")
    return tables


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for table in _tables(upload):
        rows = rows_of(table.records, upload, options)
        yield Report(rows, find_devices(table.preamble), find_start(table.preamble))
