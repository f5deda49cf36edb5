"""`warpboard serve`: from a database URL to a listening server."""

import gc
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from warpboard import home, logs
from warpboard.errors import InputError

from .access import tokens
from .database import Database
from .server import create_app
from .store.latest import set_default_branch

BACKLOG = 2048


def _listen(host: str, port: int) -> tuple[socket.socket, str]:
    """The socket, and the address at which this machine reaches it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another with --port"
        ) from None
    # asyncio sets this only on sockets that it made; without it each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return listener, f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _welcome(database: Database, admin: tokens.Holder, url: str, measure: bool, open_browser: bool) -> None:
    def new_link() -> str:
        with database.write() as connection:
            return url + tokens.signin_path(connection, admin)

    print(f"Warpboard is serving at {url}\nSign in: {new_link()}", flush=True)
    if measure:
        subprocess.run([sys.executable, "-m", "warpboard", "run", "--server", url], check=False)
        print(f"Still serving; Ctrl-C stops it.\nSign in: {new_link()}", flush=True)
    if open_browser:
        webbrowser.open(new_link())


def serve(
    db: str | None,
    host: str,
    port: int,
    *,
    examples: bool,
    public: bool,
    default_branch: str | None,
    measure: bool,
    open_browser: bool,
    worker_token_file: Path | None,
    log_requests: bool,
) -> None:
    logs.configure(verbose=log_requests)
    database = Database(db)
    database.migrate()
    admin = tokens.ensure_admin(database)
    if worker_token_file:
        tokens.ensure_worker_token(database, worker_token_file)
    if default_branch:
        with database.write() as connection:
            set_default_branch(connection, default_branch)
    if examples:
        from .examples import load_examples

        load_examples(database)
    # Not uvicorn's access log: a sign-in link's code is in its address.
    config = uvicorn.Config(create_app(database, public), log_config=None, access_log=False)
    # A request makes thousands of objects and hardly a cycle, so the collector can skip the modules and wait.
    gc.freeze()
    gc.set_threshold(100_000, 20, 100)
    listener, url = _listen(host, port)
    # uvicorn raises the signal again once it has stopped, which must not skip the cleaning up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with home.announce_server(url), suppress(KeyboardInterrupt):
        threading.Thread(
            target=_welcome, args=(database, admin, url, measure, open_browser), daemon=True
        ).start()
        uvicorn.Server(config).run([listener])
    database.close()
