"""The archive's format: gzipped lines of JSON.

The first line names the format and the schema's revisions. Each table is then an object with its name and
columns, followed by an array for each row. Bytes are in base64, and a JSON column is its stored text.
gzip's own checksum finds an archive that is damaged, and a last line one whose export broke off.
"""

import base64
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import orjson
from isal import igzip

from warpboard.errors import InputError

FORMAT = 1
_END = {"end": True}
#: A table's name, its columns' names and its rows.
Section = tuple[str, list[str], Iterable[Sequence[Any]]]


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _lines(revisions: list[str], sections: Iterable[Section]) -> Iterator[object]:
    yield {"warpboard_archive": FORMAT, "revisions": revisions}
    for name, columns, rows in sections:
        yield {"table": name, "columns": columns}
        yield from map(tuple, rows)
    yield _END


def write(file: IO[bytes], revisions: list[str], sections: Iterable[Section]) -> None:
    lines = (orjson.dumps(line, _base64, orjson.OPT_APPEND_NEWLINE) for line in _lines(revisions, sections))
    # The blobs are deflated already, so a higher level would gain little.
    packed = igzip.IGzipFile("", "wb", 1, file, mtime=0)  # type: ignore[no-untyped-call]
    with io.BufferedWriter(packed, 2**16) as buffered:
        buffered.writelines(lines)


class Reader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = gzip.GzipFile(fileobj=file, mode="rb")
        match self._next():
            case {"warpboard_archive": int(version), "revisions": [*revisions]} if version == FORMAT:
                self.revisions = list(map(str, revisions))
            case {"warpboard_archive": _}:
                raise InputError("this archive is from a newer Warpboard; nothing was changed")
            case _:
                raise InputError("this is not an archive of `warpboard export`; for results, use `import`")
        self._line = self._next()

    def _next(self) -> Any:
        try:
            return orjson.loads(self._file.readline() or b"null")
        except (OSError, EOFError, zlib.error, orjson.JSONDecodeError) as error:
            raise InputError(f"this is not a whole archive of `warpboard export`: {error}") from None

    def _rows(self) -> Iterator[list[Any]]:
        while isinstance(line := self._next(), list):
            yield line
        self._line = line

    def __iter__(self) -> Iterator[Section]:
        """Each section's rows must be used up before the next is asked for."""
        while True:
            match self._line:
                case {"table": str(name), "columns": list(columns)}:
                    yield name, columns, self._rows()
                # Reading on makes gzip verify its checksum.
                case line if line == _END and self._next() is None:
                    return
                case _:
                    raise InputError("this archive is cut off or damaged; nothing was changed")
