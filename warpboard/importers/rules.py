"""`--map` rules: `PATTERN -> FIELD=VALUE ...`, such as `BM_{variant}/{n} -> benchmark=sgemm m={n} k={n}`.

Patterns are not regular expressions, so no rule that a server is sent can take long to match.
"""

import re
import shlex
from typing import Any

from ..errors import InputError
from ..params import format_value, parse_value
from .names import segments, split_name

_FIELDS = ("suite", "benchmark", "variant")
_HOLE = re.compile(r"\{([^{}]+)\}|\*")
_REFERENCE = re.compile(r"\{([^{}]+)\}")


def _match_segment(pieces: list[str], text: str, found: dict[str, str]) -> bool:
    """`pieces` alternates literals and holes. Each hole takes as little as it can, and the last the rest."""
    if not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for index in range(1, len(pieces), 2):
        hole, literal = pieces[index : index + 2]
        earliest = position + bool(hole)
        if index + 2 < len(pieces):
            end = text.find(literal, earliest)
        else:
            end = len(text) - len(literal) if text.endswith(literal) else -1
        if end < earliest:
            return False
        if hole:
            found[hole] = text[position:end].strip()
        position = end + len(literal)
    return position == len(text)


class Rule:
    def __init__(self, text: str) -> None:
        self.text = text
        pattern, _, right = text.partition("->")
        self._pattern = [_HOLE.split(part) for part in segments(pattern.strip())]
        try:
            settings = [setting.partition("=") for setting in shlex.split(right)]
        except ValueError as error:
            raise InputError(f"cannot read the rule {text!r}: {error}") from None
        self._settings = {name: value for name, _, value in settings}
        sound = all(name and sign and (value or name not in _FIELDS) for name, sign, value in settings)
        if not sound or not pattern.strip() or not (settings or _REFERENCE.search(pattern)):
            raise InputError(f"cannot read the rule {text!r}: write BM_{{variant}}/{{n}} -> benchmark=copy")

    def _match(self, parts: list[str]) -> dict[str, str] | None:
        found: dict[str, str] = {}
        pairs = zip(self._pattern, parts, strict=False)
        fits = len(parts) >= len(self._pattern) and all(_match_segment(*pair, found) for pair in pairs)
        return found if fits else None

    def apply(self, result: dict[str, Any]) -> bool:
        params, original = dict(result["params"]), result.get("original_name") or ""
        if len(self._pattern) > 1:
            parts = segments(original)[: len(self._pattern)]
            if (found := self._match(parts)) is None:
                return False
            # The pattern accounts for these parts, in place of the usual reading.
            usual = split_name("/".join(parts))
            params = {name: value for name, value in params.items() if name not in usual.params}
            if found.keys() - _FIELDS and usual.variant in found.values():
                result["variant"] = "default"
        else:
            matches = (self._match([name]) for name in (result["benchmark"], result["variant"], original))
            if (found := next((match for match in matches if match is not None), None)) is None:
                return False
        known = {name: format_value(value) for name, value in result["params"].items()}
        known |= {name: result[name] for name in _FIELDS} | found
        try:
            settings = {
                name: _REFERENCE.sub(lambda hole: known[hole[1]], value)
                for name, value in self._settings.items()
            }
        except KeyError as error:
            raise InputError(f"the rule {self.text!r} uses {error}, which {original!r} lacks") from None
        for name, value in (found | settings).items():
            if name in _FIELDS:
                result[name] = value
            elif value:
                params[name] = parse_value(value)
            else:
                params.pop(name, None)
        result["params"] = params
        return True


def read_rules(texts: list[str]) -> list[Rule]:
    lines = [line.strip() for text in texts for line in text.splitlines()]
    return [Rule(line) for line in lines if line and not line.startswith("#")]


def apply_rules(texts: list[str], results: list[dict[str, Any]]) -> list[str]:
    """Rename each result by the first rule that matches it. Returns the rules that matched nothing."""
    if not (rules := read_rules(texts)):
        return []
    used = {next((rule for rule in rules if rule.apply(result)), None) for result in results}
    return [rule.text for rule in rules if rule not in used]
