"""Finds the tables of a tool whose headings are known, in any delimiter, order and letter case."""

import re
from collections.abc import Iterable, Sequence

from .cells import PIPE, RULE, records
from .grids import Grid, trimmed
from .upload import Upload

# A heading that shows this often and is never part of the header belongs to some other table.
_MOST_LINES_TRIED = 20


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).lower()


class Layout:
    def __init__(self, marks: Sequence[str], others: Iterable[str] = ()) -> None:
        """`marks` are the headings that tell the tool. Grids spell those and `others` as given."""
        self._marks = {_key(title) for title in marks}
        self._spellings = {_key(title): title for title in (*marks, *others)}
        self._hint = re.compile("[ _,]{0,2}".join(_key(marks[0])), re.IGNORECASE)

    def _is_header(self, cells: list[str]) -> bool:
        return self._marks <= set(map(_key, cells))

    def delimiter(self, upload: Upload) -> str | None:
        """None unless the file has such a table."""
        text, position = upload.text, 0
        for _ in range(_MOST_LINES_TRIED):
            if not (found := self._hint.search(text, position)):
                break
            position = text.find("\n", found.end()) % (len(text) + 1)
            line = text[text.rfind("\n", 0, found.start()) + 1 : position]
            for delimiter in (",", ";", "\t", PIPE):
                if self._is_header(next(records([line], delimiter))[1]):
                    return delimiter
        return None

    def grids(self, upload: Upload) -> list[Grid]:
        delimiter = self.delimiter(upload) or ","
        grids: list[Grid] = []
        end = 0
        for line, cells in records(upload.lines, delimiter):
            if self._hint.search(upload.lines[line - 1]) and self._is_header(cells):
                header = [self._spellings.get(_key(title), title) for title in trimmed(cells)]
                grids.append(Grid(line, header, delimiter, upload.lines[end : line - 1]))
            elif grids and cells and cells != RULE:
                grids[-1].rows.append((line, cells))
            if grids and len(cells) >= len(grids[-1].header) / 2:
                end = line
        return grids
