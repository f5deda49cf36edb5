"""What each device reached at best in the `ceilings` suite, and how near other results come."""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from ..store.points import find_results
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
    for result in find_results(connection, Selection(suites=[SUITE])):
        kind = "flops" if "flops" in result["rates"] else "bytes"
        key, rate = (result["device_id"], result["benchmark"]), result["rates"].get(kind)
        if rate and (key not in found or rate > found[key].rate):
            found[key] = Ceiling(result["benchmark"], kind, rate)
    return found


def ceiling_share(ceiling: Ceiling | None, rates: Mapping[str, float]) -> float | None:
    return rates[ceiling.kind] / ceiling.rate if ceiling and ceiling.kind in rates else None
