"""The overview, and a page for each question."""

from fastapi import APIRouter, Request, Response

from ..rendering import render
from ..views.library import Library
from ..views.overview import benchmarks_table, overview
from ..views.questions import QUESTIONS, answer
from ..web import Db, Selected

router = APIRouter()


@router.get("/")
def overview_page(request: Request, database: Db) -> Response:
    with database.read() as connection:
        library = Library(connection)
        return render(request, "overview.html", **overview(library), benchmarks=benchmarks_table(library))


def view_page(request: Request, database: Db, selection: Selected) -> Response:
    name = request.url.path.rpartition("/")[2]
    with database.read() as connection:
        view = answer(Library(connection), name, selection, request.query_params.multi_items())
    return render(request, "view.html", name=name, question=QUESTIONS[name].text, view=view)


for _name in QUESTIONS:
    router.get(f"/{_name}")(view_page)
