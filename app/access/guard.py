"""The one access rule: writing needs a token or a signed-in browser, and so does reading unless public.

The server puts `guard` before every route. Reading needs the `read` scope and anything else `admin`, unless
the route's function is marked with `needs`.
"""

import hashlib
import hmac
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..database import Database
from ..errors import Forbidden, NotSignedIn
from .tokens import Holder, Scope, find_holder

COOKIE = "warpboard_session"
CSRF_HEADER = "X-CSRF-Token"
_READING = ("GET", "HEAD")
_Route = TypeVar("_Route", bound=Callable[..., Any])
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def needs(scope: Scope | None) -> Callable[[_Route], _Route]:
    """Set the scope that a route needs. None opens it to everyone."""

    def mark(route: _Route) -> _Route:
        route.__dict__["needed_scope"] = scope
        return route

    return mark


def csrf_token(request: Request) -> str:
    cookie = request.cookies.get(COOKIE)
    return hmac.new(cookie.encode(), b"csrf", hashlib.sha256).hexdigest() if cookie else ""


def _identify(request: Request, bearer: HTTPAuthorizationCredentials | None) -> Holder | None:
    secret = bearer.credentials if bearer else request.cookies.get(COOKIE)
    if not secret:
        return None
    database: Database = request.app.state.database
    holder = database.ask(lambda connection: find_holder(connection, secret, "api" if bearer else "browser"))
    if bearer and not holder:
        raise NotSignedIn("the token is unknown or revoked")
    return holder


def guard(request: Request, bearer: _Bearer) -> Holder | None:
    reading = request.method in _READING
    usual: Scope = "read" if reading else "admin"
    needed: Scope | None = getattr(request.scope["endpoint"], "needed_scope", usual)
    if needed is None:
        return None
    holder = request.state.holder = _identify(request, bearer)
    if not holder:
        if reading and needed == "read" and request.app.state.public:
            return None
        raise NotSignedIn("this needs a token: set WARPBOARD_TOKEN, or send `Authorization: Bearer TOKEN`")
    sent = request.headers.get(CSRF_HEADER, "")
    if not bearer and not reading and not hmac.compare_digest(sent.encode(), csrf_token(request).encode()):
        raise Forbidden(f"a browser's request needs the page's {CSRF_HEADER} header")
    if not holder.may(needed):
        raise Forbidden(f"this needs the `{needed}` scope, and the token has `{holder.scope}`")
    return holder


#: The caller of a route that is never public.
Caller = Annotated[Holder, Depends(guard)]
