"""The sidebar: its pages, each with a 16 by 16 icon path."""

from typing import Any
from urllib.parse import urlencode

from fastapi import Request

_SECTIONS = {
    "Analyse": (
        ("/", "Overview", "M2.5 2.5h4.5v4.5h-4.5zM9.5 2.5h4v4.5h-4zM2.5 9.5h4.5v4h-4.5zM9.5 9.5h4v4h-4z"),
        ("/explore", "Explore", "M2 2v12h12M4.5 10.5l3-4 2.5 2 3.5-5"),
        ("/devices", "Devices", "M4 4h8v8H4zM6.5 2v2m3-2v2m-3 8v2m3-2v2M2 6.5h2m-2 3h2m8-3h2m-2 3h2"),
        ("/offload", "Offload", "M2.5 5h11L11 2.5M13.5 11h-11L5 13.5"),
        ("/scaling", "Scaling", "M3 13.5v-3m3.3 3v-6m3.4 6v-9m3.3 9v-10"),
        ("/winners", "Winners", "M3.5 14V2.5h9l-2 3 2 3h-9"),
        ("/roofline", "Roofline", "M2 13l6-9h6M8 10h.01M11.5 7.5h.01M12 11.5h.01"),
    ),
    "Track": (
        ("/runs", "Runs", "M2.5 4h11M2.5 8h11M2.5 12h7"),
        ("/compare", "Compare", "M8 2v12M5.5 4.5h-3v7h3M10.5 4.5h3v7h-3"),
        ("/regressions", "Regressions", "M8 2.5l6 11H2zM8 7v3m0 1.8v.01"),
        ("/history", "History", "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 1.5"),
    ),
    "Operate": (
        ("/import", "Import", "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11"),
        ("/plan", "Plan", "M2.5 4h6M5.5 8h8M3.5 12h7"),
        ("/jobs", "Jobs", "M4.5 2.5v11l8.5-5.5z"),
        ("/workers", "Workers", "M2.5 3h11v4h-11zM2.5 9h11v4h-11zM5 5h.01M5 11h.01"),
        ("/tokens", "Tokens", "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM7.2 8.8l6-6M11 5l2 2"),
    ),
}
# These pages stay on the benchmark and source that the last one showed.
_FOLLOWING = ("/explore", "/devices", "/offload", "/scaling", "/winners", "/roofline")
_FOLLOWED = ("suite", "benchmark", "branch", "run")


def navigation(request: Request) -> dict[str, list[dict[str, Any]]]:
    """The links under each heading."""
    here = "/" + request.url.path.split("/")[1]
    followed = [pair for pair in request.query_params.multi_items() if pair[0] in _FOLLOWED]
    query = f"?{urlencode(followed)}" if followed and here in _FOLLOWING else ""
    return {
        heading: [
            {
                "href": path + query * (path in _FOLLOWING),
                "label": label,
                "icon": icon,
                "current": path == here,
            }
            for path, label, icon in pages
        ]
        for heading, pages in _SECTIONS.items()
    }
