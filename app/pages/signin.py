"""Signing a browser in with a link."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ..access import tokens
from ..access.guard import COOKIE, needs
from ..rendering import render
from ..web import Db

router = APIRouter()


@router.get("/signin")
@needs(None)
def sign_in(request: Request, database: Db, code: str = "") -> Response:
    home = RedirectResponse("/", 303)
    with database.read() as connection:
        invited = tokens.find_holder(connection, code, "link")
        if not invited and tokens.find_holder(connection, request.cookies.get(COOKIE, ""), "browser"):
            return home
    if invited:
        with database.write() as connection:
            if tokens.use_up(connection, code, "link"):
                cookie = tokens.issue(connection, "browser", invited.name, invited.scope, invited.token_id)
                lifetime, secure = tokens.LIFETIME_SECONDS["browser"], request.url.scheme == "https"
                home.set_cookie(
                    COOKIE, cookie, max_age=lifetime, httponly=True, samesite="lax", secure=secure
                )
                return home
    return render(request, "signin.html", 401 if code else 200, stale=bool(code))
