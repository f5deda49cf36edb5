"""Splits names such as `sort<int>/radix/1024/threads:8/real_time`, as Google Benchmark builds them."""

import re
from typing import NamedTuple

from ..params import Params, parse_value

_TIMINGS = ("process_time", "manual_time", "real_time")
_SETTINGS = ("iterations", "repeats", "min_time", "min_warmup_time")
_NAMED = re.compile(r"([^:=]+)[:=]([^:].*)")


class SplitName(NamedTuple):
    benchmark: str
    variant: str
    params: Params
    #: How long it was timed, which does not make another case.
    settings: Params


def segments(name: str) -> list[str]:
    """The parts between slashes, except slashes within a template's brackets."""
    if "<" not in name:
        return name.split("/")
    parts: list[list[str]] = []
    depth = 0
    for part in name.split("/"):
        if depth > 0:
            parts[-1].append(part)
        else:
            parts.append([part])
        depth += part.count("<") - part.count(">")
    return name.split("/") if depth else ["/".join(part) for part in parts]


def split_name(name: str) -> SplitName:
    """Words after the benchmark are its variant. Unnamed arguments are `arg0`, `arg1` and so on."""
    benchmark, *rest = segments(name)
    words, timings, unnamed = [], [], 0
    params: Params = {}
    settings: Params = {}
    for part in rest:
        if part in _TIMINGS:
            timings.append(part)
        elif (named := _NAMED.fullmatch(part)) and named[1] not in params:
            (settings if named[1] in _SETTINGS else params)[named[1]] = parse_value(named[2])
        elif isinstance(value := parse_value(part), str) and not params:
            words.append(part)
        else:
            params[f"arg{unnamed}"] = value
            unnamed += 1
    if timings:
        params["timing"] = "+".join(timings)
    return SplitName(benchmark or name, "/".join(words) or "default", params, settings)
