"""Where finished runs go: to a file, or to the server."""

import sys
from collections.abc import Sequence
from pathlib import Path

from . import spool
from .client import Client, ServerError
from .document import Run
from .errors import InputError


class Delivery:
    """Made before the work starts, so that a bad destination costs no measuring time."""

    def __init__(self, out: str | None, server: str | None) -> None:
        self._out, self._server = out, server
        if out and out != "-" and (Path(out).is_dir() or not Path(out).parent.is_dir()):
            raise InputError(f"--out {out}: not a file in an existing folder")

    def deliver(self, runs: Sequence[Run], original: spool.Original | None = None) -> None:
        if self._out is None:
            self._submit(runs, original)
            return
        lines = "".join(f"{run.to_json()}\n" for run in runs).encode()
        if self._out == "-":
            sys.stdout.buffer.write(lines)
        else:
            Path(self._out).write_bytes(lines)

    def _submit(self, runs: Sequence[Run], original: spool.Original | None) -> None:
        """A server that is away loses nothing and is no error; one that refuses is."""
        try:
            waiting = [spool.keep(run, original=original) for run in runs]
        except OSError as error:
            print(f"note: cannot keep the run in the spool: {error}", file=sys.stderr)
            self._submit_unkept(runs, original)
            return
        try:
            client = Client(self._server)
            for run, path in zip(runs, waiting, strict=True):
                spool.send(client, path)
                print(f"Charts: {client.url}/runs/{run.id}", file=sys.stderr)
        except ServerError as error:
            kept = [f"Kept in {path}; `warpboard push` sends it." for path in waiting if path.exists()]
            message = "\n".join([str(error), *kept])
            if not error.passing:
                raise ServerError(message, error.status) from None
            print(f"Not submitted: {message}", file=sys.stderr)

    def _submit_unkept(self, runs: Sequence[Run], original: spool.Original | None) -> None:
        """A full disk or quota on this machine need not cost the measurement."""
        client = Client(self._server)
        for run in runs:
            client.request("POST", "/runs", content=run.to_json())
            if original:
                original.send(client, run.id)
            print(f"Charts: {client.url}/runs/{run.id}", file=sys.stderr)
