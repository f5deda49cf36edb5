"""The data folder, and how commands find the server that runs from it."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import platformdirs
import psutil


def data_folder() -> Path:
    folder = Path(os.environ.get("WARPBOARD_HOME") or platformdirs.user_data_dir("warpboard")).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file of mode 0600 that takes the place of `path` when the block ends: whole and durably, or not."""
    descriptor, name = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def admin_token_file() -> Path:
    return data_folder() / "admin-token"


def saved_admin_token() -> str | None:
    path = admin_token_file()
    return path.read_text(encoding="utf-8").strip() if path.exists() else None


@contextmanager
def announce_server(url: str) -> Iterator[None]:
    """Tell commands on this machine that this process serves `url`."""
    path = data_folder() / f"server-{os.getpid()}.json"
    write_private(path, json.dumps({"url": url, "pid": os.getpid(), "since": psutil.Process().create_time()}))
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def local_servers() -> list[str]:
    """The live servers of this data folder, newest first.

    Once a server is gone anyone may take its port, so its address no longer earns the admin token.
    """
    live = []
    for path in data_folder().glob("server-*.json"):
        try:
            server = json.loads(path.read_text(encoding="utf-8"))
            if abs(psutil.Process(server["pid"]).create_time() - server["since"]) < 2:
                live.append((server["since"], server["url"]))
        except (FileNotFoundError, psutil.Error):
            continue
    return [url for _, url in sorted(live, reverse=True)]
