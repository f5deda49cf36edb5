"""A graph's segment timings and their plan."""

import io
import zipfile
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from warpboard.graphs.segment_yaml import yaml_files

from ..tabular import attachment, csv_response
from ..views.plan import choose_study, load_studies, plan_view, tables
from ..web import Db, json_response

router = APIRouter(tags=["plan"])


@router.get("/plan")
def get_plan(
    request: Request,
    database: Db,
    study: Annotated[
        str | None, Query(description="One of the answer's `studies`. Default: the first")
    ] = None,
    run: Annotated[list[str] | None, Query(description="Only these runs")] = None,
    output: Annotated[
        Literal["json", "csv", "yaml"], Query(alias="format", description="yaml is a ZIP archive")
    ] = "json",
    table: Literal["timings", "assignments", "winners"] = "timings",
) -> Response:
    """The latest segment results of one graph and search, and their best plan.

    `count.DEVICE=N` says how many there are of a device: 1 by default, and 0 leaves it out.
    """
    with database.read() as connection:
        studies = load_studies(connection, run or ())
    chosen = choose_study(studies, study)
    if output == "yaml":
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, text in yaml_files([chosen]):
                archive.writestr(path, text)
        return Response(content.getvalue(), media_type="application/zip", headers=attachment("segments.zip"))
    view = plan_view(studies, chosen, request.query_params)
    return csv_response(tables(view)[table]) if output == "csv" else json_response(view)
