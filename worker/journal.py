"""An unfinished run on disk, a line for each result as it comes, so that `--resume` can go on from it."""

import fcntl
import os
import uuid
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from warpboard import home
from warpboard.document import Device, Result
from warpboard.errors import InputError

from .request import Order, Request


class Header(BaseModel):
    order: Order
    folder: Path
    #: As git had it, whatever the order states.
    commit: str | None
    started_at: datetime
    devices: dict[str, Device]
    steps: list[str]


class Entry(BaseModel):
    result: Result | None = None
    #: Every step before this one is finished.
    step: int | None = None
    #: The results so far were submitted as the run with this id.
    submitted: str | None = None


def _folder() -> Path:
    folder = home.data_folder() / "unfinished"
    folder.mkdir(exist_ok=True)
    return folder


def _essence(request: Request) -> Request:
    return replace(request, timeout=Request.timeout, machine=None)


class Journal:
    """Locked while open, so that no run is resumed while it is still going."""

    def __init__(self, path: Path, header: Header | None = None) -> None:
        self._path, self._file = path, path.open("x+b" if header else "r+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.header = header or Header.model_validate_json(self._file.readline())
        except BaseException:
            self._file.close()
            raise
        if header:
            self._write(header)

    @classmethod
    def start(cls, header: Header) -> "Journal":
        return cls(_folder() / f"{uuid.uuid4()}.jsonl", header)

    @classmethod
    def resume(cls, request: Request) -> "Journal":
        """The newest one from this folder. A request that says anything must be the journal's own."""
        for path in sorted(_folder().glob("*.jsonl"), key=os.path.getmtime, reverse=True):
            with suppress(BlockingIOError, FileNotFoundError, ValidationError):
                journal = cls(path)
                asked = _essence(journal.header.order.request)
                if journal.header.folder == Path.cwd() and _essence(request) in (Request(), asked):
                    return journal
                journal.close()
        raise InputError("--resume: no unfinished run was started in this folder with these options")

    def read(self) -> list[Entry]:
        """Those that an earlier process wrote. A line that its death cut short is dropped."""
        start, entries = self._file.tell(), []
        for line in self._file.readlines():
            if line.endswith(b"\n"):
                entries.append(Entry.model_validate_json(line))
                start += len(line)
        self._file.truncate(start)
        self._file.seek(start)
        return entries

    def _write(self, line: BaseModel) -> None:
        self._file.write(f"{line.model_dump_json(exclude_defaults=True)}\n".encode())
        self._file.flush()

    def add(self, entry: Entry) -> None:
        self._write(entry)
        if entry.step is not None:  # A hung GPU can take the machine down with it.
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self._path.unlink()
        self.close()
