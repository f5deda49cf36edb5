"""A file to import, as text, lines or JSON."""

import gzip
import io
import json
import re
import sys
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError
from ..limits import MAX_BODY_BYTES
from .json_text import find_documents

MAX_ROWS = 1_000_000
_CLEANING = (
    ("\r", re.compile(r"\r+\n?"), "\n"),
    ("\x1b", re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|\(B)"), ""),
    # GitHub Actions stamps each line of a job's log.
    ("Z ", re.compile(r"^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z ", re.MULTILINE), ""),
    ("```", re.compile(r"^```\w*$", re.MULTILINE), ""),
)
_LINES_NAMED = 5


def _read_bounded(file: BinaryIO | gzip.GzipFile) -> bytes:
    data = file.read(MAX_BODY_BYTES + 1)
    if len(data) > MAX_BODY_BYTES:
        raise InputError(f"a file may have at most {MAX_BODY_BYTES // 2**20} MiB")
    return data


@dataclass
class Upload:
    name: str
    data: bytes
    #: nvbench's binary samples, by file name.
    attachments: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: Taken from attachments, one of which any number of results may name.
    samples_read: int = 0

    @classmethod
    def from_path(cls, path: Path) -> "Upload":
        """`-` is standard input."""
        try:
            if str(path) == "-":
                return cls("stdin", _read_bounded(sys.stdin.buffer))
            with path.open("rb") as file:
                data = _read_bounded(file)
            samples = {item.name: item.read_bytes() for item in Path(f"{path}-bin").glob("*.bin")}
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return cls(path.name, data, samples)

    @cached_property
    def text(self) -> str:
        """Without colour codes, CI stamps and code fences, and with one kind of space and line end."""
        data = self.data
        try:
            if data.startswith(b"\x1f\x8b"):
                data = _read_bounded(gzip.GzipFile(fileobj=io.BytesIO(data)))
            text = data.decode(json.detect_encoding(data))
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"broken gzip data: {error}") from None
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"line {line} is not UTF-8 or UTF-16 text: save the file as UTF-8") from None
        for mark, pattern, plain in _CLEANING:
            text = pattern.sub(plain, text) if mark in text else text
        return text.replace("\xa0", " ").replace("\u202f", " ").replace("\ufeff", "")

    @cached_property
    def lines(self) -> list[str]:
        if self.text.count("\n") > MAX_ROWS:
            raise InputError(f"a log or table may have at most {MAX_ROWS:,} lines: split it")
        return self.text.split("\n")

    @cached_property
    def documents(self) -> list[dict[str, Any]]:
        """The JSON objects in the file."""
        return find_documents(self.text)

    def documents_with(self, items: str, *keys: str) -> list[dict[str, Any]]:
        """Those whose list `items` starts with an object that has one of `keys`."""
        fitting = [
            document
            for document in self.documents
            if isinstance(found := document.get(items), list)
            and any(isinstance(first, dict) and not first.keys().isdisjoint(keys) for first in found[:1])
        ]
        if 0 < len(fitting) < len(self.documents):
            self.note(f"left out {len(self.documents) - len(fitting)} JSON objects of another kind")
        return fitting

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def note_lines(self, numbers: list[int], reason: str) -> None:
        if numbers:
            more = f" and {len(numbers) - _LINES_NAMED} more" if len(numbers) > _LINES_NAMED else ""
            listed = ", ".join(map(str, numbers[:_LINES_NAMED]))
            self.note(f"left out line{'s' * (len(numbers) > 1)} {listed}{more}: {reason}")
