"""Histories with their change points."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from warpboard.limits import MAX_PAGE_SIZE
from warpboard.regression.changes import DEPTH

from ..store.history import find_histories
from ..tabular import csv_response
from ..views.history import points_table
from ..web import Db, Limit, Selected, json_response

router = APIRouter(tags=["regressions"])


@router.get("/history")
def list_histories(
    database: Db,
    selection: Selected,
    limit: Limit = 200,
    cursor: str | None = None,
    depth: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE, description="The newest points of a series")] = DEPTH,
    provisional: Annotated[bool, Query(description="Dirty and detached runs too")] = False,
    format: Literal["json", "csv"] = "json",
) -> Response:
    """A series for each case, machine and conditions. `param.NAME=VALUE` filters by a param."""
    with database.read() as connection:
        found = find_histories(connection, selection, limit, cursor, depth, provisional)
    return csv_response(points_table(found["items"])) if format == "csv" else json_response(found)
