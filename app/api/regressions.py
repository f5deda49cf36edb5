"""The change points of the default branch, and their acknowledgements."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from pydantic import Field

from warpboard.document import Strict, Text
from warpboard.limits import MAX_PAGE_SIZE

from ..database import IN_LIST_LENGTH
from ..store import regressions
from ..store.analysis import Analyst
from ..web import Db, json_response


@asynccontextmanager
async def _analysing(app: FastAPI) -> AsyncIterator[None]:
    app.state.analyst = Analyst(app.state.database)
    with app.state.analyst.in_background():
        yield


router = APIRouter(tags=["regressions"], lifespan=_analysing)
_Id = Annotated[int, Field(ge=1, lt=2**31)]


class Acknowledgement(Strict):
    cases: list[_Id] = Field(
        [], max_length=IN_LIST_LENGTH, description="`case_id`s. Default: all that changed"
    )
    device: _Id | None = None
    note: Text | None = None


def _listing(
    request: Request,
    database: Db,
    limit: Annotated[int, Query(ge=1, le=1000, description="Runs")] = 10,
    changes: Annotated[int | None, Query(ge=1, le=MAX_PAGE_SIZE, description="Of each run")] = None,
    cursor: str | None = None,
    run: Annotated[str | None, Query(description="Only this run")] = None,
    acknowledged: Annotated[bool, Query(description="Also the runs that have nothing open")] = False,
) -> dict[str, Any]:
    pending = request.app.state.analyst.catch_up()
    most = changes or (200 if run else 10)
    with database.read() as connection:
        return regressions.list_regressions(connection, limit, most, cursor, run, acknowledged) | {
            "pending": pending
        }


Listing = Annotated[dict[str, Any], Depends(_listing)]


@router.get("/regressions")
def list_regressions(listing: Listing) -> Response:
    """The runs at which something changed, each with its worst `changes`: 10, or 200 with `run`.

    `pending` is not 0 while runs wait to be analysed.
    """
    return json_response(listing)


@router.post("/runs/{run_id}/acknowledgements")
def acknowledge(
    request: Request, database: Db, run_id: str, chosen: Acknowledgement | None = None
) -> dict[str, int]:
    """Accept changes: the baseline of their cases starts again at this run."""
    chosen = chosen or Acknowledgement.model_validate({})
    request.app.state.analyst.catch_up()
    with database.write() as connection:
        return {
            "acknowledged": regressions.acknowledge(
                connection, run_id, chosen.cases, chosen.device, chosen.note
            )
        }


@router.delete("/runs/{run_id}/acknowledgements")
def withdraw(
    database: Db,
    run_id: str,
    case: Annotated[list[_Id] | None, Query(max_length=IN_LIST_LENGTH, description="Default: all")] = None,
    device: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> dict[str, int]:
    with database.write() as connection:
        return {"withdrawn": regressions.withdraw(connection, run_id, case or (), device)}
