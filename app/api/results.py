"""The latest results, and the benchmarks that have any."""

from fastapi import APIRouter, Response

from ..store.points import find_rows, read_results
from ..views.library import Library
from ..web import Db, Limit, Selected, json_response

router = APIRouter(tags=["results"])


@router.get("/results")
def list_results(
    database: Db, selection: Selected, limit: Limit = 1000, cursor: str | None = None
) -> Response:
    """The latest result of each case, device and conditions. `param.NAME=VALUE` filters by a param."""
    with database.read() as connection:
        rows, following = find_rows(connection, selection, limit, cursor)
        items = read_results(connection, rows)
    return json_response({"items": items, "next": following})


@router.get("/benchmarks")
def list_benchmarks(database: Db) -> Response:
    with database.read() as connection:
        return json_response({"items": Library(connection).benchmarks, "next": None})
