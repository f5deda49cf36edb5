"""A comparison as people read it: in a terminal, or in a pull request."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from ..params import format_params, format_value
from ..units import format_quantity

Data = Mapping[str, Any]
MARKDOWN_ROWS = 15
MARKDOWN_LISTED = 5
MARKDOWN_TEXT = 160
# Rich takes half a millisecond a row.
TERMINAL_SAME_ROWS = 200
_NO_BASE = (
    "The base has no earlier run of these cases on this named device: "
    "measure them there once, with no uncommitted changes."
)
_STYLES = {"slower": "bold red", "faster": "green", "unsure": "yellow"}


class _Row(NamedTuple):
    case: str
    base: str
    new: str
    change: str
    interval: str
    verdict: str
    reason: str


def format_change(ratio: float | None) -> str:
    if ratio is None:
        return ""
    if not 0.01 <= ratio < 10:
        return f"×{ratio:.3g}"
    change = f"{ratio - 1:+.{2 if 0.9 < ratio < 1.1 else 1}%}"
    return "0.00%" if change[1:] == "0.00%" else change


def format_interval(interval: Sequence[float] | None) -> str:
    return " to ".join(map(format_change, interval or ()))


def format_difference(difference: Data) -> str:
    base, new = (
        "none" if difference[side] is None else format_value(difference[side]) for side in ("base", "new")
    )
    return f"{difference['name']} {base} → {new}"


def case_label(case: Data) -> str:
    suite = "" if case["suite"] == "default" else f"{case['suite']}/"
    variant = "" if case["variant"] == "default" else f" {case['variant']}"
    return f"{suite}{case['benchmark']}{variant} {format_params(case['params'])}".rstrip()


def full_reason(case: Data) -> str:
    """The reason, with what else may explain the change."""
    flags = [f"flagged {name}" for name in case.get("flags", ())]
    return "; ".join([case["reason"], *map(format_difference, case.get("telemetry", ())), *flags])


def matching(cases: Sequence[Data], words: str) -> Sequence[Data]:
    """The cases whose label, device, status or verdict holds every word."""
    if not (wanted := words.casefold().split()):
        return cases
    texts = (
        f"{case_label(case)} {case['device']} {case['status']} {case['verdict']}".casefold() for case in cases
    )
    return [case for case, text in zip(cases, texts, strict=True) if all(word in text for word in wanted)]


def headline(comparison: Data) -> str:
    if not comparison["passed"]:
        return f"Failed: {', '.join(comparison['failures'])}"
    unsure = comparison["counts"]["unsure"]
    return f"No regression found, {unsure} unsure" if unsure else "No regression"


def tally(comparison: Data) -> str:
    counts = comparison["counts"] | {name: len(comparison[name]) for name in ("added", "missing")}
    told = ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "No cases"
    if comparison["geomean"] is None:
        return f"{told}." + ("" if comparison["base"]["id"] else f" {_NO_BASE}")
    return f"{told}. Geometric mean of time: {format_change(comparison['geomean'])}."


def notable(comparison: Data) -> list[Data]:
    """The cases that are not the same, which come first."""
    return list(takewhile(lambda case: case["verdict"] != "same", comparison["cases"]))


def _rows_and_lists(comparison: Data, most_same: int) -> tuple[list[_Row], dict[str, list[str]]]:
    kinds = ("cases", "broken", "added", "missing")
    several = len({case["device"] for kind in kinds for case in comparison[kind]}) > 1

    def label(case: Data) -> str:
        return f"{case_label(case)} on {case['device']}" if several else case_label(case)

    def with_status(case: Data) -> str:
        status = f"newly {case['status']}" if case.get("newly") else case["status"]
        return f"{label(case)}: {status}" + (f", {case['message']}" if case.get("message") else "")

    rows = [
        _Row(
            label(case),
            format_quantity(case["base"], case["unit"]),
            format_quantity(case["new"], case["unit"]),
            format_change(case["ratio"]),
            format_interval(case["interval"]),
            case["verdict"],
            full_reason(case),
        )
        for case in comparison["cases"][: len(notable(comparison)) + most_same]
        if case["status"] == "ok"
    ]
    lists = {
        "Wrong or failed": list(map(with_status, comparison["broken"])),
        "Missing": [
            with_status(case) if "message" in case else label(case) for case in comparison["missing"]
        ],
        "Added": list(map(label, comparison["added"])),
        "Environment": list(map(format_difference, comparison["environment"])),
    }
    return rows, {title: items for title, items in lists.items() if items}


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def _shared_reasons(rows: Sequence[_Row]) -> dict[str, str]:
    """By verdict, unless some verdict has several. A long reason on every row would crowd out the names."""
    pairs = dict.fromkeys((row.verdict, row.reason) for row in rows)
    shared = dict(pairs.keys())
    return shared if len(shared) == len(pairs) else {}


def print_comparison(comparison: Data, stderr: bool = False, with_same: bool = True) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from ..listing import plain_console

    console = plain_console(stderr)
    rows, lists = _rows_and_lists(comparison, TERMINAL_SAME_ROWS if with_same else 0)
    console.print(_printable(f"{comparison['new']['name']} against {comparison['base']['name']}"))
    console.print(headline(comparison), style="bold green" if comparison["passed"] else "bold red")
    console.print(tally(comparison))
    shared = _shared_reasons(rows)
    headings = [heading for heading in _Row._fields if not (shared and heading == "reason")]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        figure = heading in ("base", "new", "change")
        table.add_column(heading, overflow="fold", justify="right" if figure else "left")
    for row in rows:
        cells = {heading: Text(_printable(getattr(row, heading))) for heading in headings}
        cells["verdict"].stylize(_STYLES.get(row.verdict, ""))
        table.add_row(*cells.values())
    if rows:
        console.print("", table, "", sep="\n")
    for verdict, reason in shared.items():
        console.print(_printable(f"{verdict}: {reason}"))
    if with_same and (more := len(comparison["cases"]) - len(notable(comparison)) - TERMINAL_SAME_ROWS) > 0:
        console.print(f"And {more:,} more that are the same: --match finds one, and --format json has all.")
    for title, items in lists.items():
        console.print("\n  ".join([f"{title} ({len(items)}):", *map(_printable, items)]))


def _short(text: str) -> str:
    text = _printable(text)
    return text if len(text) <= MARKDOWN_TEXT else f"{text[: MARKDOWN_TEXT - 1]}…"


def _code(text: str) -> str:
    """In a code span, a name is never markup, a link or a mention."""
    text = _short(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _cell(text: str, always_code: bool = False) -> str:
    plain = not always_code and re.fullmatch(r"[A-Za-z0-9 µ×%+,;'/-]*(\.[0-9 ][A-Za-z0-9 µ×%+,;'/-]*)*", text)
    return (text if plain else _code(text)).replace("|", r"\|")


def to_markdown(comparison: Data) -> str:
    """The summary and the worst rows, whatever the number of cases."""
    rows, lists = _rows_and_lists(comparison, most_same=0)
    sides = " against ".join(_code(comparison[side]["name"]) for side in ("new", "base"))
    lines = [f"### {headline(comparison)}", "", f"{sides}: {tally(comparison)}"]
    if rows:
        lines += ["", f"| {' | '.join(_Row._fields)} |", "|---|--:|--:|--:|---|---|---|"]
        for label, *cells in rows[:MARKDOWN_ROWS]:
            lines.append(f"| {_cell(label, always_code=True)} | {' | '.join(map(_cell, cells))} |")
    if len(rows) > MARKDOWN_ROWS:
        lines += ["", f"And {len(rows) - MARKDOWN_ROWS} more."]
    for title, items in lists.items():
        lines += [
            "",
            f"**{title}** ({len(items)})",
            *(f"- {_code(item)}" for item in items[:MARKDOWN_LISTED]),
        ]
        if len(items) > MARKDOWN_LISTED:
            lines.append(f"- and {len(items) - MARKDOWN_LISTED} more")
    return "\n".join(lines) + "\n"
