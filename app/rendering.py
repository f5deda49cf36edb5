"""Renders the templates."""

from pathlib import Path
from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from warpboard import units
from warpboard.params import format_params
from warpboard.parts import load

from .access.guard import csrf_token

FRONTEND = Path(load("frontend").__path__[0])

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FRONTEND / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "params": format_params,
    "quantity": units.format_quantity,
    "metric": units.metric_value,
    "main_rate": units.format_main_rate,
}


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    holder = getattr(request.state, "holder", None)
    page = templates.get_template(template).render(
        request=request, holder=holder, csrf=csrf_token(request), **context
    )
    return HTMLResponse(page, status)
