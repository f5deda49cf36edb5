"""Runs: submit, search, read, annotate and delete."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from warpboard.document import Name, Run, Strict, Text
from warpboard.errors import InputError

from ..access.guard import needs
from ..store import annotations, runs
from ..store.ingest import store_run
from ..tabular import Format, csv_response
from ..views.library import Library
from ..views.result import result_view, samples_table
from ..views.runs import run_view, runs_table
from ..views.view import Choices
from ..web import Body, Db, Limit, json_response, parse_run_body

router = APIRouter(tags=["runs"])

_RUN_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Run"}}},
}


@router.post(
    "/runs",
    status_code=201,
    openapi_extra={"requestBody": _RUN_BODY},
    responses={
        200: {"description": "The same run was stored before"},
        409: {"description": "The id exists with other content"},
        410: {"description": "The run was deleted"},
        413: {"description": "The body is too large"},
        422: {"description": "The document is not valid"},
    },
)
@needs("submit")
def submit_run(database: Db, body: Body) -> Response:
    """Store a run document. The answer comes once it is durable, and sending it again is safe."""
    run = parse_run_body(body)
    created = store_run(database, run)
    return json_response({"id": run.id, "results": len(run.results)}, 201 if created else 200)


@router.get("/runs")
def list_runs(
    database: Db, limit: Limit = 50, cursor: str | None = None, q: str = "", format: Format = "json"
) -> Response:
    """Runs without their results, newest first. Every word of `q` must occur in a run."""
    with database.read() as connection:
        page = runs.list_runs(connection, limit, cursor, q)
    return csv_response(runs_table(page["items"])) if format == "csv" else json_response(page)


@router.get("/runs/{run_id}", response_model=Run)
def read_run(database: Db, run_id: str, samples: bool = False) -> Response:
    """The run document."""
    with database.read() as connection:
        return json_response(runs.run_document(connection, run_id, samples))


@router.get("/runs/{run_id}/results")
def read_run_view(request: Request, database: Db, run_id: str, format: Format = "json") -> Response:
    """The run with its note and tags, and a table of its results, filtered by `benchmark` and `status`."""
    with database.read() as connection:
        choices = Choices(request.query_params.multi_items())
        found = run_view(Library(connection), run_id, choices, whole=format == "csv")
    return csv_response(found["table"], f"run-{run_id}") if format == "csv" else json_response(found)


@router.get("/runs/{run_id}/results/{position}")
def read_result(database: Db, run_id: str, position: int, format: Format = "json") -> Response:
    """One result with its samples and its run. `position` counts from 0. CSV has the samples."""
    with database.read() as connection:
        found = result_view(Library(connection), run_id, position)
    return csv_response(samples_table(found["result"])) if format == "csv" else json_response(found)


class NoteText(Strict):
    note: Text


class Tag(Strict):
    tag: Name = Field(description="`NAME` or `NAME=VALUE`")


@router.put("/runs/{run_id}/note", status_code=204)
def write_note(database: Db, run_id: str, body: NoteText) -> None:
    """An empty note removes it."""
    with database.write() as connection:
        annotations.set_note(connection, runs.find_run(connection, run_id).id, body.note)


@router.post("/runs/{run_id}/tags", status_code=204)
def add_tag(database: Db, run_id: str, body: Tag) -> None:
    """Add a tag, or change an added one. The document's own tags stay as they are."""
    name, _, value = (part.strip() for part in body.tag.partition("="))
    if not name:
        raise InputError("tag: write NAME or NAME=VALUE")
    with database.write() as connection:
        annotations.set_tag(connection, runs.find_run(connection, run_id).id, name, value)


@router.delete("/runs/{run_id}/tags", status_code=204)
def remove_tag(database: Db, run_id: str, name: str) -> None:
    """Remove an added tag."""
    with database.write() as connection:
        annotations.remove_tag(connection, runs.find_run(connection, run_id).id, name)


@router.delete("/runs/{run_id}", status_code=204)
def delete_run(database: Db, run_id: str) -> None:
    with database.write() as connection:
        runs.delete_run(connection, run_id)


@router.delete("/examples")
def delete_examples(database: Db) -> dict[str, int]:
    """Remove the example runs for good."""
    with database.write() as connection:
        return {"removed": runs.delete_examples(connection)}
