"""A graph's segments, their winners and the plan."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from warpboard.graphs.planner import MOST_DEVICES

from ..rendering import render
from ..views.library import Library
from ..views.plan import COUNT_PREFIX, choose_study, load_studies, plan_view, tables
from ..views.plan_charts import plan_chart, rate_charts, series_colours
from ..web import Db

router = APIRouter()


@router.get("/plan")
def plan_page(
    request: Request, database: Db, study: str | None = None, run: Annotated[list[str] | None, Query()] = None
) -> Response:
    with database.read() as connection:
        studies, variants = load_studies(connection, run or ()), Library(connection).colours
    if not studies:
        return render(request, "plan.html", view=None)
    chosen = choose_study(studies, study)
    view, colours = plan_view(studies, chosen, request.query_params), series_colours(chosen.rows, variants)
    by_epoch = chosen.search == "bfs"
    return render(
        request,
        "plan.html",
        view=view,
        runs=run or (),
        tables=tables(view),
        colours=colours,
        plan_chart=view["plan"] and plan_chart(view["plan"], colours, by_epoch),
        rate_charts=rate_charts(chosen.rows, colours, by_epoch),
        count_prefix=COUNT_PREFIX,
        most_devices=MOST_DEVICES,
    )
