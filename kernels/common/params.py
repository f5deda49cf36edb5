"""Params that several suites read in the same way."""

import hashlib
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from warpboard import Bench, InputError

HASH_DIGITS = 12


def whole_numbers(
    bench: Bench, name: str, usual: Sequence[int], least: int = 1, most: float = math.inf
) -> list[int]:
    """The values to sweep for a variant's own param."""
    values = bench.sweep(name, usual)
    if wrong := [value for value in values if type(value) is not int or not least <= value <= most]:
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {bounds}, not {wrong[0]}")
    return list(map(int, values))


@cache
def file_label(path: Path) -> str:
    """The name and a hash of the content, so that an edited file starts a new history."""
    digest = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return f"{path.name}@{digest.hexdigest()[:HASH_DIGITS]}"
