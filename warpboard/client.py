"""The HTTP client that commands and workers use."""

import os
from typing import Any

import httpx

from . import home
from .document import Run, describe_errors
from .errors import InputError

TIMEOUT = httpx.Timeout(120, connect=5)


class ServerError(InputError):
    """The server refused a request, or could not be reached (`status` is then None)."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, server: str | None = None, token: str | None = None) -> None:
        local = home.local_servers()
        server = server or os.environ.get("WARPBOARD_SERVER") or next(iter(local), None)
        if not server:
            raise ServerError("no server is running here: start `warpboard serve`, or give --server URL")
        self.url = (server if "://" in server else f"http://{server}").rstrip("/")
        token = token or os.environ.get("WARPBOARD_TOKEN")
        if not token and (numeric := self.url.replace("://localhost:", "://127.0.0.1:")) in local:
            self.url, token = numeric, home.saved_admin_token()
        if token and not (token.isascii() and token.strip().isprintable()):
            raise InputError("WARPBOARD_TOKEN holds characters that no token has")
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/api/v1",
                headers=headers,
                timeout=TIMEOUT,
                trust_env=self.url not in local,
            )
        except httpx.InvalidURL as error:
            raise InputError(f"{server!r} is not a server address: {error}") from None

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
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

    def submit(self, run: Run) -> str:
        """Store a run, and return the address of its page."""
        self.request("POST", "/runs", content=run.to_json(), headers={"Content-Type": "application/json"})
        return f"{self.url}/runs/{run.id}"


def _reason(response: httpx.Response) -> str:
    try:
        detail = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        return response.reason_phrase
    return describe_errors(detail) if isinstance(detail, list) else str(detail)
