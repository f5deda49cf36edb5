"""What a column's heading says: `Triton median (ms)` is a label, a statistic and a unit."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..document import Status
from .quantities import Unit, known_unit

#: Cells that stand in place of a value.
NO_VALUE: dict[str, Status] = {
    **dict.fromkeys(("", "-", "--", "–", "—", "n/a", "#n/a", "na", "nan", "inf", "null", "none"), "skipped"),
    **dict.fromkeys(("skip", "skipped", "unsupported", "not_supported", "not_run"), "skipped"),
    **dict.fromkeys(("fail", "failed", "error", "oom", "timeout", "crash", "crashed", "dnf"), "failed"),
    **dict.fromkeys(("wrong", "incorrect", "mismatch"), "wrong"),
}
# The lowest rank is a table's main value. A heading without a statistic has rank 1.
_RANKS = {
    **dict.fromkeys(("median", "med", "p50"), 0),
    **dict.fromkeys(("mean", "avg", "average"), 2),
    **dict.fromkeys(("min", "minimum", "best"), 3),
    **dict.fromkeys(("max", "maximum", "worst", "low", "high", "q1", "q3"), 4),
    **dict.fromkeys(("std", "stddev", "stdev", "sd", "dev", "iqr", "mad", "ci", "err", "sem"), 5),
}
SPREAD = 5
_TIME_WORDS = {"time", "runtime", "elapsed", "latency", "duration", "walltime"}
_VALUE_WORDS = _TIME_WORDS | {"throughput", "bandwidth", "score"}
_FILLERS = _VALUE_WORDS | {"value", "y", "bw", "rate", "perf", "performance", "speed", "execution", "in"}
_RATIO_WORDS = {"speedup", "slowdown"}
_MEMORY_WORDS = {"memory", "mem", "peak", "usage", "vram", "rss"}
_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]")


class Header(NamedTuple):
    #: The words that are neither statistic, unit nor a word for "value".
    label: str
    rank: int
    unit: Unit | None
    #: Bracketed text that is no known unit.
    aside: str | None
    measures: bool
    timed: bool


def slug(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_") or "value"


def is_units_row(cells: list[str]) -> bool:
    filled = [text for cell in cells if (text := cell.strip("()[]-"))]
    return bool(filled) and all(map(known_unit, filled))


def _rank(word: str, previous: str) -> int | None:
    percentile = re.fullmatch(r"p\d\d+", word) or (previous == "value" and word.isdigit())
    return (0 if word.endswith("50") else 4) if percentile else _RANKS.get(word)


def _take_unit(text: str) -> tuple[list[str], Unit | None]:
    unit = None
    for found in _BRACKETS.finditer(text):
        if unit := known_unit(re.sub(r"^in | (?=/)|(?<=/) ", "", found[1].strip())):
            text = text.replace(found[0], " ")
            break
    text = re.sub(r"[ _]per[ _]|(?<=[kmgt]b)_(?=s\b)", "/", text, flags=re.IGNORECASE)
    words = re.findall(r"[^\s_,]+", re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])| / |-(?=(min|max)\b)", " ", text))
    for index in reversed(range(len(words)) if not unit else ()):
        word = words[index]
        before, _, after = word.rpartition("/")
        if before.lower() in _FILLERS and known_unit(after):
            return [*words[:index], before, *words[index + 1 :]], known_unit(after)
        # Alone, S is a length, W a width and `flops` a count.
        doubtful = (len(word) == 1 and word != "%" and (word != "s" or index == 0)) or word in (
            "flops",
            "Flops",
        )
        if not doubtful and known_unit(word):
            return words[:index] + words[index + 1 :], known_unit(word)
    return words, unit


@lru_cache(maxsize=4096)
def read_header(text: str) -> Header:
    text = unicodedata.normalize("NFKC", text[:200])
    words, unit = _take_unit(text)
    aside = None if unit else _BRACKETS.search(text)
    lower = [word.lower() for word in words if not (aside and word in aside[0])]
    ranks = [_rank(word, previous) for previous, word in zip(["", *lower], lower, strict=False)]
    label = [
        word
        for word, plain, rank in zip(words, lower, ranks, strict=False)
        if rank is None and plain not in _FILLERS
    ]
    if not unit and _RATIO_WORDS.intersection(lower):
        unit = Unit(None, "x")
    if unit and not unit.kind and unit.base.endswith(("B", "Hz")) and _MEMORY_WORDS.isdisjoint(lower):
        unit = aside = None  # `Size (MB)` is a param.
    named = bool(lower) and lower != ["y"] and (not label or lower[-1] in _VALUE_WORDS)
    return Header(
        " ".join(label),
        max((rank for rank in ranks if rank is not None), default=1),
        unit,
        aside[1] if aside else None,
        bool(unit) or named,
        not _TIME_WORDS.isdisjoint(lower),
    )
