"""The figures that the pages draw."""

from fastapi import APIRouter, Response

from ..store.points import find_points
from ..views.explore import explore
from ..web import Db, Selected, json_response

router = APIRouter(tags=["views"])


@router.get("/views/explore")
def explore_view(database: Db, selection: Selected, y: str = "rate") -> Response:
    """A benchmark against size, with a line for each variant and device."""
    with database.read() as connection:
        return json_response(explore(find_points(connection, selection)[0], y))
