"""What routes share: the database, the body, the filters and JSON answers."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import nullcontext
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import Depends, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from warpboard.bounded_json import validate_json
from warpboard.document import Run
from warpboard.limits import MAX_PAGE_SIZE
from warpboard.params import Value, parse_value

from .bodies import read_large_body
from .database import Database
from .store.selection import Selection

PARAM_PREFIX = "param."
HEAVY_BODY_BYTES = 4 * 2**20
_GZIP = b"\x1f\x8b"
_Model = TypeVar("_Model", bound=BaseModel)


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _body(request: Request) -> AsyncIterator[bytes]:
    """Read after the guard. Heavy bodies are worked on in turn, since each takes many times its size."""
    body = await read_large_body(request)
    heavy = len(body) > HEAVY_BODY_BYTES or body.startswith(_GZIP)
    async with request.app.state.heavy_work if heavy else nullcontext():
        yield body


_Names = Annotated[list[str] | None, Query()]


async def _selection(
    request: Request,
    suite: _Names = None,
    benchmark: _Names = None,
    variant: _Names = None,
    device: Annotated[list[str] | None, Query(description="An id or a name")] = None,
    branch: Annotated[str | None, Query(description="Default: the default branch")] = None,
    run: Annotated[list[str] | None, Query(description="Only these runs")] = None,
) -> Selection:
    params: defaultdict[str, list[Value]] = defaultdict(list)
    for name, text in request.query_params.multi_items():
        if name.startswith(PARAM_PREFIX):
            # A document may hold the text "8", which a URL cannot tell from the number.
            params[name.removeprefix(PARAM_PREFIX)] += [parse_value(text), text]
    return Selection(
        suite or (), benchmark or (), variant or (), device or (), params, branch or None, run or ()
    )


Db = Annotated[Database, Depends(_database)]
Body = Annotated[bytes, Depends(_body, scope="function")]
Selected = Annotated[Selection, Depends(_selection)]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
RowId = Annotated[int, Path(ge=1, lt=2**31)]


def parse_body(model: type[_Model], body: bytes) -> _Model:
    try:
        return validate_json(model, body)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None


def parse_run_body(body: bytes) -> Run:
    return parse_body(Run, body)


def json_response(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content, default=list), status, media_type="application/json")
