"""Finds the device and the date that a program prints above its results."""

import re
from collections.abc import Iterable
from typing import Any

from .report import MAIN_DEVICE, device, moment

_LABEL = r"(?:(?:cuda|gpu)[ _]?)?(?:device|gpu)(?:[ _]?(?:name|model))?(?: ?\[?#?\d+\]?)?"
_NAME = re.compile(
    rf"^[ \t#*]*(?:{_LABEL} ?[:=][ \t]*\n?|(?:using|running on) (?:\w+ )?(?:device|gpu)(?: \d+)?:? )(.+)",
    re.IGNORECASE | re.MULTILINE,
)
# CUDA's samples print the architecture in this place, and PyTorch programs an ordinal.
_NOT_A_MODEL = re.compile(
    r"with compute capability|: |^(cuda|gpu|cpu|true|false|yes|no|none|n/a)\b|^\W*\d*\W*$"
)
_SM_COUNT = re.compile(r"(?:number of (?:multiprocessors|sms)|sm[ _]count): *x?(\d{1,4})\b", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[+-]\d\d:?\d\d|Z)?")


def find_devices(lines: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A report's `devices`. Empty unless the lines name exactly one model, as a list of cards does not."""
    text = "\n".join(line[:200] for line in lines)
    stated = (
        re.split(r" \((?:UUID|sm_|CC|compute)", found)[0].strip(' \t",;') for found in _NAME.findall(text)
    )
    names = {name for name in stated if not _NOT_A_MODEL.search(name.lower())}
    if len(names) != 1:
        return {}
    sm_count = _SM_COUNT.search(text)
    return {MAIN_DEVICE: device(names.pop(), sm_count=sm_count and int(sm_count[1]))}


def find_start(lines: Iterable[str]) -> dict[str, Any]:
    """A report's `header`."""
    dates = [line.strip() for line in lines if _DATE.fullmatch(line.strip())]
    return {"started_at": moment(dates[-1])} if dates else {}
