"""Sign-in links, and signing out."""

from fastapi import APIRouter, Request, Response

from ..access import tokens
from ..access.guard import COOKIE, Caller, needs
from ..web import Db

router = APIRouter(tags=["access"])


@router.post("/signin-links", status_code=201)
@needs("read")
def make_signin_link(database: Db, caller: Caller) -> dict[str, str]:
    """A path that signs one browser in with the caller's rights, within 15 minutes."""
    with database.write() as connection:
        return {"path": tokens.signin_path(connection, caller)}


@router.post("/signout", status_code=204)
@needs("read")
def sign_out(database: Db, request: Request, response: Response) -> None:
    with database.write() as connection:
        tokens.use_up(connection, request.cookies.get(COOKIE, ""), "browser")
    response.delete_cookie(COOKIE)
