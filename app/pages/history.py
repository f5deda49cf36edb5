"""The history of a benchmark's cases, and the change points of all."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from ..api.regressions import Listing
from ..rendering import render
from ..store.history import find_histories, history_choices
from ..views.changes import CHANGE_COLUMNS, change_row, changes_table
from ..views.history import history_charts
from ..web import Db, Selected

router = APIRouter()
CASES_PER_PAGE = 12


@router.get("/history")
def history_page(
    request: Request, database: Db, selection: Selected, cursor: str | None = None, provisional: bool = False
) -> Response:
    with database.read() as connection:
        choices = history_choices(connection, selection)
        selection = replace(selection, benchmarks=selection.benchmarks or choices["benchmark"][:1])
        found = find_histories(connection, selection, CASES_PER_PAGE, cursor, provisional=provisional)
    return render(
        request,
        "history.html",
        choices=choices,
        selection=selection,
        provisional=provisional,
        charts=history_charts(found["items"]),
        changes=changes_table(found["items"]),
        following=found["next"],
    )


@router.get("/regressions")
def regressions_page(request: Request, listing: Listing, acknowledged: bool = False) -> Response:
    return render(
        request,
        "regressions.html",
        listing=listing,
        acknowledged=acknowledged,
        columns=CHANGE_COLUMNS,
        as_row=change_row,
    )
