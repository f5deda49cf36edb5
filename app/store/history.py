"""The history of cases on each machine, with its change points."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from warpboard.params import Value, format_value, value_key
from warpboard.regression.changes import DEPTH, Change, describe_change, find_changes
from warpboard.regression.measure import direction
from warpboard.regression.thresholds import chosen_percent, smallest_change

from .. import clock
from ..tables.runs import STATUSES, cases
from .causes import Spot, explain
from .devices import list_devices
from .history_lines import Line, Point, lines_of, read_page
from .selection import Selection
from .sides import read_conditions
from .thresholds import read_thresholds

# The series of a page share their runs, and the runs of a commit its moment.
_moment = lru_cache(maxsize=4096)(clock.to_iso)


def _steps(lines: Sequence[Line], thresholds: Mapping[str, float]) -> Iterator[tuple[int, int, int, Change]]:
    """Each change, after the indexes of its line and of the points on either side of it."""
    by_length = defaultdict(list)
    for number, line in enumerate(lines):
        usable = {
            index: point
            for index, point in enumerate(line.points)
            if (point.steady or 0) > 0 and not point.provisional
        }
        by_length[len(usable)].append((number, usable))
    for alike in by_length.values():
        logs = np.log([[point.steady or 0 for point in usable.values()] for _, usable in alike])
        smallest = [
            smallest_change(
                chosen_percent(thresholds, lines[number].case.suite, lines[number].case.benchmark)
            )
            for number, _ in alike
        ]
        resets = [
            [start for start, point in enumerate(usable.values()) if point.acknowledged_at is not None]
            for _, usable in alike
        ]
        for row, changes in find_changes(logs, smallest, resets).items():
            number, indexes = alike[row][0], list(alike[row][1])
            yield from (
                (number, indexes[change.start - 1], indexes[change.start], change) for change in changes
            )


def _changes(connection: sa.Connection, lines: Sequence[Line]) -> list[list[dict[str, Any]]]:
    """Those of each line, with their possible causes."""
    steps = list(_steps(lines, read_thresholds(connection)))
    sides = [(lines[number].points[last], lines[number].points[first]) for number, last, first, _ in steps]
    spots = [(Spot(old.entry_id, old.position), Spot(new.entry_id, new.position)) for old, new in sides]
    found: list[list[dict[str, Any]]] = [[] for _ in lines]
    for (number, _, index, change), cause in zip(
        steps, explain(connection, spots) if spots else (), strict=True
    ):
        line = lines[number]
        found[number].append(
            {"index": index, "acknowledged": line.points[index].acknowledged_at is not None}
            | describe_change(change.before, change.after, direction(line.measure.unit))
            | cause
        )
    return found


def _shown(point: Point, timed: bool) -> dict[str, Any]:
    return {
        "run_id": point.public_id,
        "at": _moment(point.at),
        "position": point.position,
        "commit": point.commit,
        "committed_at": point.committed_at and _moment(point.committed_at),
        "status": STATUSES[point.status],
        "value": point.time,
        "time": point.time if timed else None,
        "low": point.low,
        "high": point.high,
        "provisional": point.provisional,
    }


def find_histories(
    connection: sa.Connection,
    selection: Selection,
    limit: int,
    cursor: str | None = None,
    depth: int = DEPTH,
    provisional: bool = False,
) -> dict[str, Any]:
    """The series of up to `limit` cases, each with its newest `depth` points, oldest first."""
    devices = selection.find_devices(connection)
    page, following = read_page(connection, selection, list(devices), limit, cursor)
    lines = [line for case, points in page for line in lines_of(connection, case, points, provisional, depth)]
    known = read_conditions(connection)
    items = [
        {
            "suite": case.suite,
            "benchmark": case.benchmark,
            "variant": case.variant,
            "params": case.params,
            "case_id": case.id,
            "device": devices[points[0].device_id]["label"],
            "device_id": points[0].device_id,
            "machine": points[0].machine,
            "conditions": known[conditions_id],
            "metric": measure.metric,
            "unit": measure.unit,
            "points": [_shown(point, measure.metric == "time") for point in points],
            "changes": changes,
        }
        for (case, conditions_id, measure, points), changes in zip(
            lines, _changes(connection, lines), strict=True
        )
    ]
    return {"items": items, "next": following}


def history_choices(connection: sa.Connection, selection: Selection) -> dict[str, Any]:
    """For the filters: the benchmarks, and the variants and params of the chosen or first one."""
    names = sa.select(cases.c.benchmark).group_by(cases.c.benchmark).order_by(sa.func.min(cases.c.id))
    benchmarks = connection.scalars(
        names.where(cases.c.suite.in_(selection.suites)) if selection.suites else names
    ).all()
    family = (
        Selection(selection.suites, selection.benchmarks or benchmarks[:1]).find_cases(connection).values()
    )
    params: defaultdict[str, dict[tuple[int, Value], str]] = defaultdict(dict)
    for case in family:
        for name, value in case.params.items():
            params[name][value_key(value)] = format_value(value)
    return {
        "benchmark": benchmarks,
        "variant": list(dict.fromkeys(case.variant for case in family)),
        "params": {name: [values[key] for key in sorted(values)] for name, values in params.items()},
        "devices": list_devices(connection),
    }
