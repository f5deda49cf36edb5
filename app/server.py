"""Puts the application together."""

import asyncio
import logging
from importlib.metadata import version

import sqlalchemy as sa
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from warpboard import logs
from warpboard.document import describe_errors
from warpboard.errors import InputError
from warpboard.limits import MAX_NAME_LENGTH
from warpboard.parts import modules_in

from .access.guard import guard
from .database import Database
from .errors import NotSignedIn, Refusal
from .middleware import Safeguards
from .rendering import FRONTEND, render
from .web import json_response

API_PREFIX = "/api/v1"
MOST_ERRORS_SHOWN = 20


def _shortened(step: str | int) -> str | int:
    return step[:MAX_NAME_LENGTH] if isinstance(step, str) else step


def _refuse(request: Request, error: Exception) -> Response:
    """JSON for the API, a page for a browser."""
    detail: object = str(error)
    message, status, headers = str(error), 422, {}
    if isinstance(error, RequestValidationError):
        errors = [
            {"loc": list(map(_shortened, item["loc"])), "msg": item["msg"], "type": item["type"]}
            for item in error.errors()[:MOST_ERRORS_SHOWN]
        ]
        detail, message = errors, describe_errors(errors)
    elif isinstance(error, Refusal):
        status = error.status
    elif isinstance(error, HTTPException):
        detail = message = error.detail
        status, headers = error.status_code, dict(error.headers or {})
    elif not isinstance(error, InputError):
        logs.event("database not available", logging.ERROR, reason=str(getattr(error, "orig", error)))
        detail = message = "the database is not available; try again"
        status, headers = 503, {"Retry-After": "1"}
    if isinstance(error, NotSignedIn):
        headers = {"WWW-Authenticate": "Bearer"}
    if request.url.path.startswith(("/api/", "/healthz")):
        response = json_response({"detail": detail}, status)
    else:
        response = render(request, "signin.html" if status == 401 else "error.html", status, message=message)
    response.headers.update(headers)
    return response


def create_app(database: Database, public: bool = False) -> FastAPI:
    # FastAPI's own documentation pages load scripts from outside.
    app = FastAPI(title="Warpboard", version=version("warpboard"), docs_url=None, redoc_url=None)
    app.state.database, app.state.public = database, public
    app.state.heavy_work = asyncio.Lock()
    app.add_middleware(Safeguards)
    for kind in (Refusal, InputError, RequestValidationError, HTTPException, *database.passing_faults):
        app.add_exception_handler(kind, _refuse)
    for module in modules_in("app.api"):
        app.include_router(module.router, prefix=API_PREFIX, dependencies=[Depends(guard)])
    for module in modules_in("app.pages"):
        app.include_router(module.router, dependencies=[Depends(guard)], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=FRONTEND / "static"))

    @app.get("/healthz", tags=["health"])
    def health() -> dict[str, str]:
        database.ask(lambda connection: connection.scalar(sa.select(1)))
        return {"status": "ok"}

    return app
