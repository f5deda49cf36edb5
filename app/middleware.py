"""What applies to every request and answer."""

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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


class Safeguards:
    """Adds the security headers, and refuses NUL in an address, which PostgreSQL could not be asked about."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        has_nul = scope["type"] == "http" and ("\0" in scope["path"] or b"%00" in scope["query_string"])
        app = JSONResponse({"detail": "the address holds a NUL character"}, 422) if has_nul else self._app
        await app(scope, receive, send_with_headers)
