"""Runs: submit, list, read and delete."""

from fastapi import APIRouter, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from warpboard.document import Run

from ..access.guard import needs
from ..store import runs
from ..store.ingest import store_run
from ..web import Body, Db, Limit, json_response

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
    try:
        run = Run.model_validate_json(body)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None
    created = store_run(database, run)
    return json_response({"id": run.id, "results": len(run.results)}, 201 if created else 200)


@router.get("/runs")
def list_runs(database: Db, limit: Limit = 50, cursor: str | None = None) -> Response:
    """Runs without their results, newest first."""
    with database.read() as connection:
        return json_response(runs.list_runs(connection, limit, cursor))


@router.get("/runs/{run_id}", response_model=Run)
def read_run(database: Db, run_id: str, samples: bool = False) -> Response:
    """The run document."""
    with database.read() as connection:
        return json_response(runs.run_document(connection, run_id, samples))


@router.delete("/runs/{run_id}", status_code=204)
def delete_run(database: Db, run_id: str) -> None:
    with database.write() as connection:
        runs.delete_run(connection, run_id)


@router.delete("/examples")
def delete_examples(database: Db) -> dict[str, int]:
    """Remove the example runs for good."""
    with database.write() as connection:
        return {"removed": runs.delete_examples(connection)}
