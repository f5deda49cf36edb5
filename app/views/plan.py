"""A graph's segments and their plan: the data and the tables that the page and the API share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from warpboard.errors import InputError
from warpboard.graphs.studies import BENCHMARKS, SUITE, Row, Study, find_studies, plan_study
from warpboard.params import parse_value

from ..errors import NotFound
from ..store.points import find_results
from ..store.selection import Selection
from ..tabular import Column, Table

COUNT_PREFIX = "count."


def load_studies(connection: sa.Connection, runs: Sequence[str]) -> list[Study]:
    return find_studies(find_results(connection, Selection([SUITE], BENCHMARKS, runs=runs)))


def choose_study(studies: Sequence[Study], name: str | None) -> Study:
    for study in studies:
        if not name or name == study.name:
            return study
    raise NotFound(f"there are no segment results{f' named {name}' if name else ''}")


def _count(query: Mapping[str, str], device: str) -> int:
    count = parse_value(query.get(COUNT_PREFIX + device, "1") or "0")
    if type(count) is not int or count < 0:
        raise InputError(f"the count of {device} must be a whole number, not {count}")
    return count


def plan_view(studies: Sequence[Study], study: Study, query: Mapping[str, str]) -> dict[str, Any]:
    """Where no plan can be made, `plan` is None and `problem` says why."""
    counts = {device: _count(query, device) for device in study.devices}
    try:
        plan, problem = plan_study(study, counts), None
    except InputError as error:
        plan, problem = None, str(error)
    return {
        "study": study.name,
        "studies": [other.name for other in studies],
        "benchmark": study.benchmark,
        "params": study.params,
        "devices": [
            {"name": name, "kind": kind, "count": counts[name]} for name, kind in study.devices.items()
        ],
        "plan": plan,
        "problem": problem,
        "timings": study.rows,
    }


_PLACE = (Column("epoch", "Epoch", "number"), Column("segment", "Segment", "number"))
_WHO = (Column("device", "Device"), Column("kernel", "Kernel", "variant"))
_TIME = Column("seconds", "Time", "quantity", "s")
_FACTS = (
    Column("start", "From vertex", "number"),
    Column("end", "To", "number"),
    Column("min_deg", "Least degree", "number"),
    Column("max_deg", "Most", "number"),
    Column("num_edges", "Arcs", "number"),
)


def tables(view: Mapping[str, Any]) -> dict[str, Table]:
    timings = view["timings"]
    names = series_names(timings)
    epochs = sorted({row["epoch"] for row in timings})
    winners: dict[int, Row] = {}
    for row in (row for row in timings if row["winner"]):
        winners.setdefault(row["segment"], dict(row))[f"epoch_{row['epoch']}"] = names[
            row["device"], row["kernel"]
        ]
    headings = [f"Epoch {epoch}" if view["benchmark"] == "bfs_segment" else "Winner" for epoch in epochs]
    by_epoch = [
        Column(f"epoch_{epoch}", heading, "variant") for epoch, heading in zip(epochs, headings, strict=True)
    ]
    transfers = [Column(name, name.capitalize(), "quantity", "s") for name in ("send", "receive")]
    found = (
        Table(
            "winners",
            "Fastest kernel for each segment",
            [_PLACE[1], *_FACTS, *by_epoch],
            list(winners.values()),
        ),
        Table(
            "assignments",
            "The plan, segment by segment",
            [*_PLACE, *_WHO, _TIME],
            view["plan"]["assignments"] if view["plan"] else [],
            page_length=24,
        ),
        Table(
            "timings",
            "All timings",
            [*_PLACE, *_WHO, _TIME, Column("gteps", "Segment GTEPS", "number"), *transfers],
            timings,
            page_length=24,
        ),
    )
    return {table.name: table for table in found}


def series_names(timings: Sequence[Row]) -> dict[tuple[str, str], str]:
    """By device and kernel: the kernel's name, with its device where another device has it too."""
    pairs = sorted({(row["device"], row["kernel"]) for row in timings})
    devices = Counter(kernel for _, kernel in pairs)
    return {
        (device, kernel): f"{kernel} on {device}" if devices[kernel] > 1 else kernel
        for device, kernel in pairs
    }
