"""The chart of one benchmark."""

from fastapi import APIRouter, Request, Response

from ..rendering import render
from ..web import Selected

router = APIRouter()


@router.get("/explore")
def explore_page(request: Request, selection: Selected) -> Response:
    return render(request, "explore.html", title=" / ".join((*selection.suites, *selection.benchmarks)))
