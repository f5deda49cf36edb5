"""A plain keep-alive HTTP client that times its requests, and the table that they are printed in."""

import http.client
import time
from collections import defaultdict
from urllib.parse import urlsplit

import numpy as np
import orjson


class Http:
    """Lighter than httpx, whose own half a millisecond would be counted against each server."""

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


class Timings:
    """Seconds by the name of what was timed, and by store."""

    def __init__(self):
        self._seconds = defaultdict(lambda: defaultdict(list))

    @property
    def names(self):
        return list(self._seconds)

    def add(self, store, name, seconds):
        self._seconds[name][store].append(seconds)

    def print(self, title):
        stores = list(dict.fromkeys(store for row in self._seconds.values() for store in row))
        rows = {f"`{name}`": [_spread(row[store]) for store in stores] for name, row in self._seconds.items()}
        print_table(f"{title}, ms", stores, rows)


def _spread(seconds):
    """The median and, of ten or more, the 95th percentile."""
    if not seconds:
        return ""
    figures = np.percentile(seconds, [50, 95] if len(seconds) >= 10 else [50]) * 1e3
    return " / ".join(f"{ms:.1f}" if ms < 10 else f"{ms:,.0f}" for ms in figures)


def print_table(title, columns, rows):
    if rows:
        print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
        for name, cells in rows.items():
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
