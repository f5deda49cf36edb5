"""What the dashboard shows, as data."""

from enum import Enum
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from warpboard.errors import InputError

from ..rendering import html_response
from ..report import write_report
from ..tabular import Format, attachment, csv_response
from ..views.library import Library
from ..views.overview import benchmarks_table, overview
from ..views.questions import QUESTIONS, answer
from ..web import Db, Selected, json_response

router = APIRouter(tags=["views"])

ViewName = Enum("ViewName", {name: name for name in QUESTIONS})  # type: ignore[misc]


@router.get("/views/overview")
def read_overview(database: Db, format: Format = "json") -> Response:
    """Devices, suites with their headline charts, and recent runs. CSV lists the benchmarks."""
    with database.read() as connection:
        library = Library(connection)
        return (
            csv_response(benchmarks_table(library)) if format == "csv" else json_response(overview(library))
        )


@router.get("/views/{name}")
def read_view(
    request: Request,
    database: Db,
    name: ViewName,
    selection: Selected,
    format: Format = "json",
    table: Annotated[str | None, Query(description="Only the table of this name")] = None,
) -> Response:
    """A page's figures, Plotly charts and tables. It takes the page's query: see `controls`."""
    with database.read() as connection:
        view = answer(Library(connection), name.value, selection, request.query_params.multi_items())
    if format == "json" and table is None:
        return json_response(view)
    chosen = next((item for item in view.tables if table in (None, item.name)), None)
    if chosen is None:
        names = ", ".join(item.name for item in view.tables)
        raise InputError(f"table: this view has {names}" if names else view.notes[0].text)
    return (
        csv_response(chosen, f"{view.subject} {chosen.name}".strip())
        if format == "csv"
        else json_response(chosen.rows)
    )


@router.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def read_report(database: Db, selection: Selected) -> Response:
    """One HTML file that needs no server."""
    with database.read() as connection:
        page = write_report(Library(connection), selection)
    return html_response(page, headers=attachment("warpboard-report.html"))
