"""Refuses JSON that would swell in memory before it is parsed."""

import re
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InputError
from .limits import MAX_FIELDS, MAX_VALUES

# Shorter text cannot hold enough faults to matter.
HARMLESS_BYTES = 2**20
MOST_FAULTS = 10_000
# Of objects: a request, its run, a result, its metrics and one metric.
DEEPEST = 5
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"{}:'))
_INNERMOST = re.compile(rb"\{:*\}")
_Model = TypeVar("_Model", bound=BaseModel)


def check_value_count(text: bytes) -> None:
    """Every value follows a comma or an opening bracket."""
    if len(text) > MAX_VALUES and sum(map(text.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise InputError(f"a document may have at most {MAX_VALUES:,} values, samples included")


def _skeleton(text: bytes) -> bytes:
    """The braces and colons that stand outside strings."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    return re.sub(rb'"[^"]*"', b"", marks.replace(b'""', b""))


def _check_objects(text: bytes) -> None:
    """Pydantic reports each fault of an object, at about a kilobyte apiece, before it counts fields."""
    skeleton = _skeleton(text)
    for _ in range(DEEPEST):
        if b":" * (MAX_FIELDS + 1) in skeleton:
            raise InputError(f"an object may have at most {MAX_FIELDS} fields")
        skeleton, removed = _INNERMOST.subn(b"", skeleton)
        if not removed:
            return
    if _INNERMOST.search(skeleton):
        raise InputError("the JSON is nested too deeply")


def validate_json(model: type[_Model], text: bytes) -> _Model:
    """As pydantic's own, at a bounded cost."""
    if len(text) > HARMLESS_BYTES:
        check_value_count(text)
        _check_objects(text)
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        if error.error_count() > MOST_FAULTS:
            raise InputError(f"{error.error_count():,} fields are unknown or not valid") from None
        raise
