"""Comparisons, and the thresholds that they use."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Response
from pydantic import Field

from warpboard.collector import collector_paused
from warpboard.document import Run, Strict
from warpboard.limits import MAX_NAME_LENGTH
from warpboard.regression.cases import to_json
from warpboard.regression.report import to_markdown
from warpboard.regression.thresholds import MAX_PERCENT, parse_thresholds

from ..access.guard import needs
from ..store import thresholds
from ..store.comparisons import compare_stored, compare_unstored
from ..tabular import csv_response
from ..views.comparison import cases_table
from ..web import Body, Db, json_response, parse_body

router = APIRouter(tags=["regressions"])


async def _thresholds(
    threshold: Annotated[
        list[str] | None, Query(description="`5%` or `BENCHMARK=5%`, over those set on the server")
    ] = None,
) -> dict[str, float]:
    return parse_thresholds(filter(None, threshold or ()))


Thresholds = Annotated[dict[str, float], Depends(_thresholds)]
_Base = Annotated[str | None, Query(description="A run's id or `branch:NAME`. Default: the default branch")]
_Name = Annotated[
    str,
    Path(
        min_length=1,
        max_length=MAX_NAME_LENGTH,
        description="`suite/benchmark`, `benchmark`, `suite/*` or `*`",
    ),
]


class Repeat(Strict):
    """Further measurements of a result, which is known by its position in the run."""

    position: int
    values: Annotated[list[Annotated[float, Field(gt=0)]], Field(fail_fast=True)]


class Unstored(Strict):
    run: Run
    repeats: list[Repeat] = Field(default_factory=list, fail_fast=True)


class Threshold(Strict):
    percent: Annotated[float, Field(ge=0, le=MAX_PERCENT)]


_UNSTORED_SCHEMA = {
    "type": "object",
    "required": ["run"],
    "properties": {
        "run": {"$ref": "#/components/schemas/Run"},
        "repeats": {"type": "array", "items": Repeat.model_json_schema()},
    },
}


@router.get("/compare")
@collector_paused()
def compare(
    database: Db,
    overrides: Thresholds,
    new: Annotated[str, Query(description="A run's id, or `branch:NAME` for that branch's newest run")],
    base: _Base = None,
    match: Annotated[
        str, Query(description="List only the cases whose name or verdict has these words")
    ] = "",
    format: Literal["json", "csv", "markdown"] = "json",
) -> Response:
    """A ratio, an interval and a verdict for each case, worst first."""
    with database.read() as connection:
        comparison = compare_stored(connection, base, new, overrides, match)
    if format == "markdown":
        return Response(to_markdown(comparison), media_type="text/plain")
    if format == "csv":
        return csv_response(cases_table(comparison), "comparison")
    return Response(to_json(comparison), media_type="application/json")


@router.post(
    "/compare",
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": _UNSTORED_SCHEMA}}}
    },
)
@needs("submit")
def compare_document(database: Db, overrides: Thresholds, body: Body, base: _Base = None) -> Response:
    """The same for a run that is sent along. It is not kept."""
    sent = parse_body(Unstored, body)
    repeats = {repeat.position: repeat.values for repeat in sent.repeats}
    comparison = compare_unstored(database, base, sent.run, overrides, repeats)
    return Response(to_json(comparison), media_type="application/json")


@router.get("/thresholds")
def list_thresholds(database: Db) -> Response:
    """The smallest change that counts, where it is not the default."""
    with database.read() as connection:
        found = thresholds.read_thresholds(connection)
    return json_response({"items": [{"name": name, "percent": found[name]} for name in found], "next": None})


@router.put("/thresholds/{name:path}", status_code=204)
def set_threshold(database: Db, name: _Name, threshold: Threshold) -> None:
    with database.write() as connection:
        thresholds.set_threshold(connection, name, threshold.percent)


@router.delete("/thresholds/{name:path}", status_code=204)
def delete_threshold(database: Db, name: _Name) -> None:
    with database.write() as connection:
        thresholds.delete_threshold(connection, name)
