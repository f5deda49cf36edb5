"""Measures a server from outside: the time of each request, and its memory."""

import http.client
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

import orjson


class Http:
    """One keep-alive connection. Lighter than httpx, whose half a millisecond would count too."""

    def __init__(self, url, token=None):
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._answered, self.seconds = 0.0, 0.0

    def send(self, method, path, body=None, headers=None):
        """The answer's body. `seconds` then says how long it took."""
        data = orjson.dumps(body) if isinstance(body, dict) else body
        if time.perf_counter() - self._answered > 1:
            self._connection.close()  # Before the server does.
            self._connection.connect()
        start = time.perf_counter()
        self._connection.request(method, path, data, self._headers | (headers or {}))
        response = self._connection.getresponse()
        content = response.read()
        self._answered = time.perf_counter()
        self.seconds = self._answered - start
        if response.status >= 400:
            raise SystemExit(f"{method} {path} answered {response.status}: {content[:500]}")
        return content

    def json(self, *request):
        return orjson.loads(self.send(*request) or b"null")


def peak_memory(pid):
    """In bytes, since the process began or `reset_peak_memory`."""
    return 1024 * int(re.search(r"VmHWM:(.*)kB", Path(f"/proc/{pid}/status").read_text())[1])


def reset_peak_memory(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")
