"""What applies to every request and answer."""

import logging
import time

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from warpboard import logs

from .bodies import capped

# Plotly writes its own style elements, and makes images from data and blob addresses.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", CONTENT_SECURITY_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


def _log_answer(scope: Scope, status: int, seconds: float) -> None:
    """Without the query, where a sign-in link has its code."""
    holder = scope.get("state", {}).get("holder")
    logs.event(
        "request",
        logging.ERROR if status >= 500 else logging.INFO,
        method=scope["method"],
        path=scope["path"],
        status=status,
        ms=round(seconds * 1e3, 1),
        caller=holder and holder.name,
    )


class Safeguards:
    """Adds the security headers, caps the body, and refuses NUL in an address, as PostgreSQL has none."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                _log_answer(scope, message["status"], time.perf_counter() - start)
            await send(message)

        has_nul = scope["type"] == "http" and ("\0" in scope["path"] or b"%00" in scope["query_string"])
        app = JSONResponse({"detail": "the address holds a NUL character"}, 422) if has_nul else self._app
        await app(scope, capped(scope, receive), send_with_headers)
