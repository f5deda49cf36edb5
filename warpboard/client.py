"""The HTTP client that commands and workers use."""

import os
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

from . import home
from .document import describe_errors
from .errors import InputError

TIMEOUT = httpx.Timeout(120, connect=5)
# The server closes a connection that is idle for 5 seconds, which must not meet a request.
LIMITS = httpx.Limits(keepalive_expiry=2)
PATIENCE_SECONDS = 4.0
LONGEST_PAUSE_SECONDS = 30.0


class ServerError(InputError):
    """The server refused a request, or could not be reached (`status` is then None)."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.status in (None, 429, 502, 503, 504)


def pauses() -> Iterator[float]:
    """Doubling waits, with jitter so that a fleet does not return all at once."""
    pause = 0.2
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def _given_token() -> str | None:
    token = os.environ.get("WARPBOARD_TOKEN")
    if not token and (file := os.environ.get("WARPBOARD_TOKEN_FILE")):
        try:
            token = Path(file).read_text(encoding="utf-8", errors="replace")
        except OSError as error:
            raise InputError(f"WARPBOARD_TOKEN_FILE: {error}") from None
    if token and not (token.isascii() and token.strip().isprintable()):
        raise InputError("WARPBOARD_TOKEN holds characters that no token has")
    return token and token.strip()


def _with_scheme(server: str) -> str:
    """A name without a port is a proxy's, which must not be sent the token in the clear."""
    if "://" in server:
        return server
    return f"http://{server}" if re.search(r":\d+/?$", server) else f"https://{server}"


class Client:
    def __init__(self, server: str | None = None) -> None:
        local = home.local_servers()
        server = server or os.environ.get("WARPBOARD_SERVER") or next(iter(local), None)
        if not server:
            raise ServerError("no server is running here: start `warpboard serve`, or give --server URL")
        self.url = _with_scheme(server).rstrip("/")
        token = _given_token()
        if not token and (numeric := self.url.replace("://localhost:", "://127.0.0.1:")) in local:
            self.url, token = numeric, home.saved_admin_token()
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/api/v1",
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=TIMEOUT,
                limits=LIMITS,
                trust_env=self.url not in local,
            )
        except httpx.InvalidURL as error:
            raise InputError(f"{server!r} is not a server address: {error}") from None

    def request(
        self, method: str, path: str, *, patience: float = PATIENCE_SECONDS, **options: Any
    ) -> httpx.Response:
        """Try again for `patience` seconds while the server is away. Give 0 where a repeat would do harm."""
        deadline, waits = None, pauses()
        while True:
            try:
                return self._request_once(method, path, **options)
            except ServerError as error:
                # Counted from the first failure, which may itself have taken long.
                deadline, pause = deadline or time.monotonic() + patience, next(waits)
                if not error.passing or time.monotonic() + pause > deadline:
                    raise
                time.sleep(pause)

    def _request_once(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, **options)
        except httpx.TransportError as error:
            raise ServerError(f"cannot reach {self.url}: {error}") from None
        if not response.is_success:
            status = response.status_code
            raise ServerError(f"{self.url} answered {status}: {_reason(response)}", status)
        return response

    def get(self, path: str, **params: Any) -> Any:
        given = {name: value for name, value in params.items() if value is not None}
        return self.request("GET", path, params=given).json()


def _reason(response: httpx.Response) -> str:
    if response.has_redirect_location:
        return f"it redirects to {response.headers['Location']}"
    try:
        detail = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        return response.reason_phrase
    return describe_errors(detail) if isinstance(detail, list) else str(detail)
