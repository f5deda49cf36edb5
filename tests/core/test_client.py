import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from warpboard.client import Client, ServerError


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("bench.example.org", "https://bench.example.org"),
        ("lab:8000/", "http://lab:8000"),
        ("http://lab/", "http://lab"),
    ],
)
def test_only_a_port_or_a_scheme_chooses_plain_http(given, url):
    assert Client(given).url == url


def test_a_redirect_is_named_and_not_followed(monkeypatch):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(308)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        with pytest.raises(ServerError, match="redirects to /elsewhere"):
            Client(f"127.0.0.1:{proxy.server_port}").get("/runs")
