"""plotly.js, from the installed package: pages load nothing from outside."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, Request, Response

from ..access.guard import needs
from ..rendering import templates

router = APIRouter()

_PLOTLY = distribution("plotly")
PLOTLY_FILE = Path(str(_PLOTLY.locate_file("plotly/package_data/plotly.min.js")))
PLOTLY_PATH = templates.globals["plotly_path"] = f"/vendor/plotly-{_PLOTLY.version}.js"


@cache
def _compressed() -> bytes:
    return gzip.compress(PLOTLY_FILE.read_bytes(), 5)


@router.get(PLOTLY_PATH)
@needs(None)
def plotly_js(request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(PLOTLY_FILE.read_bytes(), headers=headers, media_type="text/javascript")
    return Response(
        _compressed(), headers=headers | {"Content-Encoding": "gzip"}, media_type="text/javascript"
    )
