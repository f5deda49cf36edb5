"""What routes share: the database, the body, the filters and JSON answers."""

from collections import defaultdict
from typing import Annotated, Any

import orjson
from fastapi import Depends, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from warpboard.document import Run
from warpboard.limits import MAX_BODY_BYTES, MAX_PAGE_SIZE
from warpboard.params import Value, parse_value

from .database import Database
from .errors import TooLarge
from .store.selection import Selection

PARAM_PREFIX = "param."


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _body(request: Request) -> bytes:
    refusal = TooLarge(f"the body may have at most {MAX_BODY_BYTES // 2**20} MiB")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise refusal
    return bytes(body)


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
Body = Annotated[bytes, Depends(_body)]
Selected = Annotated[Selection, Depends(_selection)]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
RowId = Annotated[int, Path(ge=1, lt=2**31)]


def parse_run_body(body: bytes) -> Run:
    try:
        return Run.model_validate_json(body)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None


def json_response(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type="application/json")
