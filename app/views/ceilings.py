"""What each device reached at best in the `ceilings` suite, and how near other results come."""

from dataclasses import dataclass

import sqlalchemy as sa

from ..store.points import Point, find_points
from ..store.selection import Selection

SUITE = "ceilings"


@dataclass(frozen=True)
class Ceiling:
    name: str
    kind: str
    rate: float


Ceilings = dict[tuple[int, str], Ceiling]


def find_ceilings(connection: sa.Connection) -> Ceilings:
    """By device id and name."""
    found: Ceilings = {}
    for point in find_points(connection, Selection(suites=[SUITE]))[0]:
        kind = "flops" if "flops" in point["rates"] else "bytes"
        key, rate = (point["device_id"], point["benchmark"]), point["rates"].get(kind)
        if rate and (key not in found or rate > found[key].rate):
            found[key] = Ceiling(point["benchmark"], kind, rate)
    return found


def ceiling_share(point: Point, ceilings: Ceilings) -> float | None:
    ceiling = ceilings.get((point["device_id"], point.get("ceiling", "")))
    return point["rates"][ceiling.kind] / ceiling.rate if ceiling and ceiling.kind in point["rates"] else None
