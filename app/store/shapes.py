"""Which params and metrics a benchmark's results have, which tells the views that suit it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from warpboard.limits import MAX_RESULTS

from ..tables.runs import STATUSES, cases, latest, results
from . import blocks
from .catalog import ask_of_suites, latest_of_suites


class Shape(NamedTuple):
    suite: str
    benchmark: str
    params: tuple[str, ...]
    metrics: tuple[str, ...]


#: Each shape with the results that showed it. A restore hands out run ids anew, so these have a moment too.
Samples = dict[Shape, list[tuple[int, int]]]
_SAMPLED = (
    latest_of_suites(
        sa.func.max(sa.cast(latest.c.run_id, sa.BigInteger) * MAX_RESULTS + latest.c.position),
        sa.func.max(latest.c.at),
    )
    .join(results, (results.c.run_id == latest.c.run_id) & (results.c.position == latest.c.position))
    .where(results.c.status == STATUSES.index("ok"))
    .group_by(cases.c.suite, cases.c.benchmark, cases.c.variant, latest.c.device_id)
)


def sample_shapes(
    connection: sa.Connection, suites: Sequence[str], before: Mapping[str, Samples | None]
) -> dict[str, Samples]:
    """By suite, from a good result of each variant on each device. Those seen `before` are not read again."""
    known = {
        sample: shape for own in before.values() for shape, seen in (own or {}).items() for sample in seen
    }
    wanted = [(number, at) for number, at in ask_of_suites(connection, _SAMPLED, suites)]
    unread = {divmod(sample[0], MAX_RESULTS): sample for sample in wanted if sample not in known}
    for place, result in blocks.each_place(connection, unread):
        names = (tuple(result[part]) for part in ("params", "metrics"))
        known[unread[place]] = Shape(result["suite"], result["benchmark"], *names)
    found: defaultdict[str, Samples] = defaultdict(dict)
    for sample in wanted:
        found[known[sample].suite].setdefault(known[sample], []).append(sample)
    return found
