"""Finds JSON among log lines, and explains JSON that is broken."""

import json
import re
from typing import Any

from ..bounded_json import check_value_count
from ..errors import InputError

_START = re.compile(r'^[ \t]*(\[\s*)?\{ *["\n]', re.MULTILINE)
_KNOWN_KEY = re.compile(r"""(benchmarks|results|context|devices|machine_info|meta)["'”] ?:""")
# Older Google Benchmark prints numbers as C does.
_C_NON_FINITE = re.compile(r'": -?(?:nan(?:\(ind\))?|inf|NaN)(?=,?\n)')


def _likely_cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest or (error.msg.startswith("Unterminated") and "\n" not in rest):
        return "the file is cut off, as when a benchmark crashes or is still running"
    if "escape" in error.msg:
        return "a backslash, as in a Windows path, must be doubled"
    if re.fullmatch(r"\d,\d", before[-2:] + rest[0]):
        return "a number has a thousands separator or a decimal comma; run the program with LC_ALL=C"
    if re.match(r",\s*[\]}]", before[-1:] + rest) or re.match(r",\s*[\]}]", rest):
        return "a comma stands before a closing bracket"
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if rest[0] in "'“":
        return 'JSON needs plain double quotes (")'
    return f"{rest.splitlines()[0][:40]!r} does not belong here; is other output mixed in?"


def find_documents(text: str) -> list[dict[str, Any]]:
    """Each object that starts a line, alone or in an array."""
    found: list[Any] = []
    if "{" not in text or not _KNOWN_KEY.search(text):
        return found
    check_value_count(text.encode(errors="replace"))
    text = _C_NON_FINITE.sub('": NaN', text)
    decoder, position = json.JSONDecoder(), 0
    while start := _START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.end() - len(start[0].lstrip()))
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise InputError(f"broken JSON at {place}: {_likely_cause(error)}") from None
        except (RecursionError, ValueError):
            raise InputError("the JSON is nested too deeply, or holds an endless number") from None
        found += value if isinstance(value, list) else [value]
    return [value for value in found if isinstance(value, dict)]
