"""nvbench's Markdown. The log has the exact times and the skips; the tables add the rates."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...errors import InputError
from ...params import Params, parse_value
from ..cells import PIPE, RULE, records
from ..options import ImportOptions
from ..quantities import Numbers, split_quantity
from ..report import Measure, Report, Row, device
from ..upload import Upload
from .nvbench import choose_time, skip, state_row

_MARKS = re.compile(
    r"^Pass: (Cold|Batch|CpuOnly): |^Run: .*\[Device=|Samples *\| *CPU Time *\| *Noise", re.MULTILINE
)
_RUN = re.compile(r"Run: +(?:\[\d+/\d+\] )?(.+)")
_PASS = re.compile(r"Pass: (Cold|Batch|CpuOnly): (\d+\.\d+)ms (?:mean )?[GC]PU, (?:(\d+\.\d+)ms CPU)?")
_CARD = re.compile(r"(?:#{2,3} )?\[(\d+)\] `?([^`]+)`?")
_PASS_METRICS = {"Cold": "time", "Batch": "batch_time", "CpuOnly": "cpu_time"}
_COLUMNS = {
    "GPU Time": "time",
    "CPU Time": "cpu_time",
    "Batch GPU": "batch_time",
    "GlobalMem BW": "bytes_rate",
}
_ITEM_SCALES = {"K": 1e3, "M": 1e6, "G": 1e9, "B": 1e9, "T": 1e12, "P": 1e15}
_MOST_WORDS_IN_A_NAME = 8
_NUMBERS = Numbers((), PIPE, ".")


def recognises(upload: Upload) -> bool:
    return bool(_MARKS.search(upload.text))


def _axes(state: str, headings: set[str]) -> Params:
    """In `Mode=a b Block dim=8`, names and values may both hold spaces. The tables' headings tell which."""
    name, *middle = state.split("=")
    params: Params = {}
    for piece in middle[:-1]:
        words = piece.split(" ")
        cuts = range(max(1, len(words) - _MOST_WORDS_IN_A_NAME), len(words))
        cut = next((cut for cut in cuts if " ".join(words[cut:]) in headings), 1)
        params[name], name = parse_value(" ".join(words[:cut])), " ".join(words[cut:])
    return params | {name: parse_value(middle[-1])} if middle else params


def _logged_row(name: str, headings: set[str]) -> Row:
    benchmark, _, state = name[:-1].partition(" [") if name.endswith("]") else (name, "", "")
    params = _axes(state, headings)
    return state_row(benchmark, state, params, params.pop("Device", None))


def _table_row(benchmark: str, card: str | None, header: list[str], cells: list[str], line: int) -> Row:
    if len(cells) != len(header):
        raise InputError(f"line {line} has {len(cells)} cells, and its header has {len(header)}")
    axes = list(zip(header[: header.index("Samples")], cells, strict=False))
    # A power of two reads `2^6 = 64`; at first it had a second column, `(Name)`.
    params: Params = {name: parse_value(cell.split(" = ")[0]) for name, cell in axes if name[:1] not in "("}
    state = [f"Device={card}"] * (card is not None) + [f"{name}={value}" for name, value in params.items()]
    row = state_row(benchmark, " ".join(state), params, card)
    row.line = line
    for title, cell in zip(header, cells, strict=True):
        if title in _COLUMNS and cell:
            row.metrics[_COLUMNS[title]] = _measure(cell, line, title)
        elif title == "Elem/s" and cell:
            scale = _ITEM_SCALES.get(cell[-1].upper())
            number = _NUMBERS.read(cell[:-1] if scale else cell, line, title)
            row.metrics["items_rate"] = ("items/s", number * (scale or 1))
    return row


def _measure(cell: str, line: int, title: str) -> Measure:
    digits, unit = split_quantity(cell) or ("", None)
    if not unit:
        raise InputError(f"line {line}: {cell!r} under {title!r} is not a number with a unit")
    return unit.base, unit.convert(_NUMBERS.read(digits, line, title))


class _Execution:
    def __init__(self, headings: set[str]) -> None:
        self._headings = headings
        self.report = Report()
        self.tabled: list[Row] = []

    def read_log_line(self, text: str, line: int) -> None:
        rows, cards = self.report.rows, self.report.devices
        if run := _RUN.fullmatch(text):
            rows.append(_logged_row(run[1], self._headings))
            rows[-1].line = line
        elif text.startswith("Pass:"):
            if not (passed := _PASS.match(text)) or not rows or _PASS_METRICS[passed[1]] in rows[-1].metrics:
                raise InputError(f"line {line} is cut off, or lacks its `Run:` line")
            rows[-1].metrics[_PASS_METRICS[passed[1]]] = ("s", float(passed[2]) / 1e3)
            if passed[3]:
                rows[-1].metrics["cpu_time"] = ("s", float(passed[3]) / 1e3)
        elif rows and text.startswith("Skip:"):
            skip(rows[-1], text[5:].strip())
        elif rows and text.startswith("Fail:"):
            rows[-1].status, rows[-1].message = "failed", text[5:].strip()
        elif cards and (count := re.search(r"Number of SMs: (\d{1,4})", text)):
            next(reversed(cards.values()))["properties"] = {"sm_count": int(count[1])}

    def finish(self) -> Report:
        """A benchmark's table lists its measured states in the order of the log."""
        logged: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
        tabled = defaultdict(list)
        for row in self.report.rows:
            logged[row.benchmark, row.device] += [row] if row.status == "ok" else []
        for row in self.tabled:
            tabled[row.benchmark, row.device].append(row)
        for key, rows in tabled.items():
            if key not in logged:
                self.report.rows += rows
            elif len(rows) == len(logged[key]):
                for exact, rounded in zip(logged[key], rows, strict=True):
                    exact.metrics = rounded.metrics | exact.metrics
        for row in self.report.rows:
            choose_time(row)
        return self.report


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    headings = {cell.strip() for text in upload.lines if "Samples" in text for cell in text.split("|")}
    execution, benchmark, card = _Execution(headings), options.benchmark or "nvbench", None
    header: list[str] = []
    for line, cells in records(upload.lines, PIPE):
        text = upload.lines[line - 1].strip()
        if text == "# Devices" or (text.startswith("Run:") and execution.tabled):
            yield execution.finish()
            execution = _Execution(headings)
        if named := _CARD.fullmatch(text):
            card = named[1]
            execution.report.devices.setdefault(f"gpu{card}", device(named[2]))
        elif text.startswith("## "):
            benchmark, card, header = text[3:], None, []
        elif "Samples" in cells and len(cells) > 1:
            header = cells
        elif header and text.startswith("|") and cells and cells != RULE:
            execution.tabled.append(_table_row(benchmark, card, header, cells, line))
        else:
            execution.read_log_line(text, line)
    yield execution.finish()
