"""Renders the templates."""

import gc
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
import orjson
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup
from starlette.background import BackgroundTask

from warpboard import units
from warpboard.params import format_params, format_value
from warpboard.parts import load

from .access.guard import csrf_token
from .navigation import navigation

FRONTEND = Path(load("frontend").__path__[0])


def _embedded(content: object) -> Markup:
    """JSON that cannot end the script element around it."""
    return Markup(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY).decode().replace("<", r"\u003c"))


def _fact(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.6g}"
    return format_value(value) if isinstance(value, bool) else value


def _query_with(request: Request, changes: Mapping[str, object]) -> str:
    """The request's query with some fields replaced, or removed by None."""
    kept = [pair for pair in request.query_params.multi_items() if pair[0] not in changes]
    return "?" + urlencode(
        kept + [(name, str(value)) for name, value in changes.items() if value is not None]
    )


templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FRONTEND / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "embedded": _embedded,
    "fact": _fact,
    "params": format_params,
    "quantity": units.format_quantity,
    "ratio": units.format_ratio,
}
templates.globals["query_with"] = _query_with


def html_response(
    page: str | bytes, status: int = 200, headers: dict[str, str] | None = None
) -> HTMLResponse:
    """Jinja's macros keep all that they were given in cycles, which are freed once the page is sent."""
    return HTMLResponse(page, status, headers, background=BackgroundTask(gc.collect, 1))


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    holder = getattr(request.state, "holder", None)
    page = templates.get_template(template).render(
        request=request,
        holder=holder,
        may_edit=bool(holder and holder.may("admin")),
        csrf=csrf_token(request),
        navigation=navigation(request),
        **context,
    )
    return html_response(page, status)
