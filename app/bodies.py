"""Bounds the body of every request, as sent and after decompression."""

import gzip
import io
import zlib

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope

from warpboard.errors import InputError
from warpboard.limits import MAX_BODY_BYTES, MAX_SMALL_BODY_BYTES


def _check_size(size: int, limit: int) -> None:
    # FastAPI would turn any other exception into a 400.
    if size > limit:
        raise HTTPException(413, f"the body may have at most {limit // 2**20} MiB")


def capped(scope: Scope, receive: Receive) -> Receive:
    """FastAPI reads a route's JSON before the guard, so the cap is small until the route asks for more."""
    state, received = scope.setdefault("state", {}), 0

    async def receive_within_limit() -> Message:
        nonlocal received
        limit = state.get("body_limit", MAX_SMALL_BODY_BYTES)
        if scope["type"] == "http" and not received:
            _check_size(int(Headers(scope=scope).get("content-length", 0)), limit)
        message = await receive()
        received += len(message.get("body", b""))
        _check_size(received, limit)
        return message

    return receive_within_limit


def _decompress(body: bytes) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the body is not whole gzip data: {error}") from None
    _check_size(len(plain), MAX_BODY_BYTES)
    return plain


async def read_large_body(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise HTTPException(415, "send the body plain, or with `Content-Encoding: gzip`")
    request.state.body_limit = MAX_BODY_BYTES
    try:
        body = await request.body()
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut off") from None
    return await run_in_threadpool(_decompress, body) if encoding == "gzip" else body
