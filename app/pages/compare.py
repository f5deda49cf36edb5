"""Two runs, or a run and a branch, side by side."""

from typing import Any

from fastapi import APIRouter, Request, Response

from warpboard.collector import collector_paused
from warpboard.regression import report
from warpboard.regression.sides import BRANCH_PREFIX

from ..api.compare import Thresholds
from ..database import IN_LIST_LENGTH
from ..rendering import render
from ..store.branches import default_branches
from ..store.comparisons import compare_stored, recent_runs
from ..views.comparison import cases_table, changes_chart, other_tables
from ..web import Db

router = APIRouter()


@router.get("/compare")
@collector_paused()
def compare_page(
    request: Request, database: Db, overrides: Thresholds, base: str = "", new: str = "", match: str = ""
) -> Response:
    with database.read() as connection:
        recent, default = recent_runs(connection), default_branches(connection)[0]
        new, base = new or (recent[0]["id"] if recent else ""), base or BRANCH_PREFIX + default
        comparison = compare_stored(connection, base, new, overrides, match) if new else None
    shown: dict[str, Any] = {}
    if comparison:
        changed = [
            case["case_id"] for case in report.notable(comparison) if case["verdict"] in ("slower", "faster")
        ]
        shown = {
            "headline": report.headline(comparison),
            "geomean": report.format_change(comparison["geomean"]),
            "chart": changes_chart(comparison),
            "cases": cases_table(comparison),
            "tables": other_tables(comparison),
            "changed": sorted(set(changed))[:IN_LIST_LENGTH] if comparison["in_baseline"] else [],
        }
    branches = [
        BRANCH_PREFIX + name for name in dict.fromkeys([default, *(run["branch"] for run in recent)]) if name
    ]
    shown |= {"recent": recent, "branches": branches, "base": base, "new": new, "match": match}
    return render(request, "compare.html", comparison=comparison, **shown)
