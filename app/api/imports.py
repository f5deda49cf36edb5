"""Imports other tools' files, and gives them back."""

from collections.abc import AsyncGenerator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from warpboard.collector import collector_paused
from warpboard.errors import InputError
from warpboard.importers import ImportOptions, Upload, import_upload
from warpboard.importers.preview import describe
from warpboard.limits import MAX_NAME_LENGTH

from ..access.guard import needs
from ..errors import NotSignedIn
from ..store import originals, runs
from ..store.imports import store_import
from ..tabular import attachment
from ..web import Body, Db, json_response

router = APIRouter(tags=["imports"])

MOST_ATTACHMENTS = 20_000
_BINARY = {"type": "string", "format": "binary"}
_BYTES = {"application/octet-stream": {"schema": _BINARY}}
_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": _BINARY, "samples": {"type": "array", "items": _BINARY}},
}


class ImportQuery(ImportOptions):
    name: str | None = Field(default=None, description="The file's name, where the body is the file itself")
    preview: bool = Field(default=False, description="Read the file, and store nothing")


def _plain_name(name: str | None) -> str:
    base = (name or "").replace("\\", "/").rpartition("/")[2]
    return "".join(filter(str.isprintable, base))[-MAX_NAME_LENGTH:] or "upload"


async def _upload(request: Request, body: Body) -> Upload:
    """The form is parsed here, after the guard and the size limit, where FastAPI would do it before them."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/"):
        return Upload(_plain_name(request.query_params.get("name")), body)

    async def whole_body() -> AsyncGenerator[bytes, None]:
        yield body

    try:
        form = await MultiPartParser(request.headers, whole_body(), max_files=MOST_ATTACHMENTS).parse()
    except (MultiPartException, ValueError) as error:
        raise InputError(f"the form cannot be read: {error}") from None
    parts: dict[str, list[tuple[str, bytes]]] = {"file": [], "samples": []}
    try:
        for field, part in form.multi_items():
            if field not in parts or not isinstance(part, UploadFile):
                raise InputError(
                    f"the form takes the files `file` and `samples`; give {field!r} in the query"
                )
            parts[field].append((_plain_name(part.filename), await part.read()))
    finally:
        await form.close()
    if len(parts["file"]) != 1:
        raise InputError("the form needs exactly one `file`")
    return Upload(*parts["file"][0], dict(parts["samples"]))


Uploaded = Annotated[Upload, Depends(_upload)]


@router.post(
    "/imports",
    status_code=201,
    openapi_extra={
        "requestBody": {"required": True, "content": _BYTES | {"multipart/form-data": {"schema": _FORM}}}
    },
    responses={
        200: {"description": "A preview, or every run was stored before"},
        409: {"description": "A run document's id exists with other content"},
        413: {"description": "The body is too large"},
        422: {"description": "The file cannot be read; `detail` says why"},
    },
)
@needs("submit")
@collector_paused()
def import_file(database: Db, upload: Uploaded, query: Annotated[ImportQuery, Query()]) -> Response:
    """Detect the file's format, store its runs and keep the file. `samples` are nvbench's binary files."""
    imported = import_upload(upload, ImportOptions(**query.model_dump(exclude={"name", "preview"})))
    answer, created = describe(imported), [False]
    if not query.preview:
        created = store_import(database, imported.runs, originals.Original(upload.name, upload.data))
        for run, new in zip(answer["runs"], created, strict=True):
            run["created"] = new
    return json_response(answer, 201 if any(created) else 200)


@router.get("/runs/{run_id}/original", response_class=Response, responses={200: {"content": _BYTES}})
def read_original(request: Request, database: Db, run_id: str) -> Response:
    """The file that the run was imported from. A log may hold more than results, so it is never public."""
    if not request.state.holder:
        raise NotSignedIn("an original file needs a token or a signed-in browser, even on a public server")
    with database.read() as connection:
        name, data = originals.read_original(connection, runs.find_run(connection, run_id).id)
    return Response(data, media_type="application/octet-stream", headers=attachment(name))


@router.put(
    "/runs/{run_id}/original",
    status_code=204,
    openapi_extra={"requestBody": {"required": True, "content": _BYTES}},
)
@needs("submit")
def keep_original(database: Db, run_id: str, body: Body, name: str | None = None) -> None:
    """Keep the output that a submitted run was made from, unless it has one."""
    original = originals.Original(_plain_name(name), body)
    with database.write() as connection:
        original.keep(connection, [runs.find_run(connection, run_id).id])
