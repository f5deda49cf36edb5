"""Where finished runs go: to a file, or to the server."""

import sys
from collections.abc import Sequence
from pathlib import Path

from . import home
from .client import Client, ServerError
from .document import Run
from .errors import InputError


class Delivery:
    """Made before the work starts, so that a bad destination costs no measuring time."""

    def __init__(self, out: str | None, server: str | None) -> None:
        self._out, self._server = out, server
        if out and out != "-" and (Path(out).is_dir() or not Path(out).parent.is_dir()):
            raise InputError(f"--out {out}: not a file in an existing folder")

    def deliver(self, runs: Sequence[Run]) -> None:
        if self._out is None:
            for run in runs:
                self._submit(run)
            return
        lines = "".join(f"{run.to_json()}\n" for run in runs).encode()
        if self._out == "-":
            sys.stdout.buffer.write(lines)
        else:
            Path(self._out).write_bytes(lines)

    def _submit(self, run: Run) -> None:
        try:
            print(f"Charts: {Client(self._server).submit(run)}", file=sys.stderr)
        except ServerError as error:
            kept = home.data_folder() / "spool" / f"{run.id}.json"
            kept.parent.mkdir(exist_ok=True)
            home.write_private(kept, run.to_json())
            raise ServerError(f"{error}\nThe run is kept in {kept}", error.status) from None
