"""A result with what charts need to know of it, in little memory, since a view may have thousands."""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from warpboard.baseline import baseline_speedups
from warpboard.params import Value, params_key
from warpboard.units import rates

from ..store.points import ResultRow, read_each, read_origins
from ..tables.runs import STATUSES
from .ceilings import Ceilings, ceiling_share
from .view import result_path

_WORDINGS = {"timer": "{} timer", "cache": "{} cache", "clocks": "clocks {}"}


class CaseParams(dict[str, Value]):
    """Params that many points share, so that what views ask of them is worked out once."""

    def __init__(self, params: Mapping[str, Value]) -> None:
        super().__init__(params)
        self._parts: dict[frozenset[str], CaseParams] = {}

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """To sort and group by."""
        return params_key(self)

    def without(self, names: frozenset[str]) -> "CaseParams":
        if names.isdisjoint(self):
            return self
        if names not in self._parts:
            self._parts[names] = CaseParams({name: self[name] for name in self if name not in names})
        return self._parts[names]


class Conditions(dict[str, str]):
    def describe(self, names: Sequence[str]) -> str:
        return ", ".join(
            text.format(self[name]) for name, text in _WORDINGS.items() if name in self and name in names
        )

    @cached_property
    def text(self) -> str:
        return self.describe(list(self))


class Device(NamedTuple):
    id: int
    label: str
    #: Short enough for a legend.
    name: str
    is_cpu: bool
    example: bool


class Origin(NamedTuple):
    """Of a run. `source` is its branch and commit in a few words."""

    id: str
    at: str
    source: str
    provisional: bool


class Point(NamedTuple):
    """Unless its status is `ok`, it has no times, rates or metrics. Points share their parts."""

    suite: str
    benchmark: str
    variant: str
    params: CaseParams
    device: Device
    run: Origin
    position: int
    conditions: Conditions
    stand_in: bool
    status: str
    time: float | None
    time_low: float | None
    time_high: float | None
    rates: Mapping[str, float]
    metrics: Mapping[str, Mapping[str, Any]]
    work: Mapping[str, float] | None
    error: float | None
    ceiling: str
    ceiling_share: float | None
    lower_precision: bool
    #: It overlaps its copies with its work.
    end_to_end: bool
    message: str
    flags: tuple[str, ...]
    reproduce: str | None
    baseline: str
    #: Over the baseline: see `with_speedups`.
    speedup: float | None = None

    @property
    def path(self) -> str:
        return result_path(self.run.id, self.position)

    @property
    def seconds(self) -> float:
        """For arithmetic on points that are known to have a time."""
        return self.time or 0.0

    @property
    def spread(self) -> float | None:
        """The range between the quartiles, as a share of the time."""
        if not (self.time and self.time_low and self.time_high):
            return None
        return (self.time_high - self.time_low) / self.time

    def work_ratio(self, rival: "Point") -> float:
        """Its declared work over the rival's, or 1. Not in bytes, which depend on the method."""
        ours, theirs = self.work, rival.work
        if ours and theirs and ours != theirs:
            for kind in ("flops", "edges", "items"):
                if ours.get(kind) and theirs.get(kind):
                    return ours[kind] / theirs[kind]
        return 1.0

    def speed_over(self, rival: "Point") -> float:
        """Of two points with times. A case may give a larger device more work."""
        return rival.seconds / self.seconds * self.work_ratio(rival)

    def metric(self, name: str) -> float | None:
        return self.metrics[name]["value"] if name in self.metrics else None


def _origin(run: Mapping[str, Any]) -> Origin:
    marks = (run["branch"], (run["commit"] or "")[:8], run["provisional"] and "(dirty or detached)")
    return Origin(run["run_id"], run["at"], " ".join(filter(None, marks)), run["provisional"])


def read_points(
    connection: sa.Connection, rows: Sequence[ResultRow], devices: Mapping[int, Device], ceilings: Ceilings
) -> list[Point]:
    origins = {entry_id: _origin(run) for entry_id, run in read_origins(connection, rows).items()}
    cases: dict[int, tuple[str, str, str, CaseParams]] = {}
    params: dict[bytes, CaseParams] = {}
    conditions: dict[int, Conditions] = {}

    def point(row: ResultRow, result: dict[str, Any]) -> Point:
        get, status, found = result.get, STATUSES[row.status], rates(result)
        if row.case_id not in cases:
            if (spelt := orjson.dumps(result["params"])) not in params:
                params[spelt] = CaseParams(result["params"])
            suite, benchmark, variant = (
                sys.intern(result[name]) for name in ("suite", "benchmark", "variant")
            )
            cases[row.case_id] = suite, benchmark, variant, params[spelt]
        if row.conditions_id not in conditions:
            conditions[row.conditions_id] = Conditions(get("conditions", {}))
        ceiling = sys.intern(get("ceiling", ""))
        return Point(
            *cases[row.case_id],
            devices[row.device_id],
            origins[row.entry_id],
            row.position,
            conditions[row.conditions_id],
            row.stand_in,
            status,
            row.time,
            row.time_low,
            row.time_high,
            found,
            result["metrics"] if status == "ok" else {},
            get("work"),
            get("check", {}).get("error"),
            ceiling,
            ceiling_share(ceilings.get((row.device_id, ceiling)), found),
            get("lower_precision", False),
            bool(get("protocol", {}).get("end_to_end")),
            get("message", ""),
            tuple(get("flags", ())),
            get("reproduce"),
            sys.intern(get("baseline", "")),
        )

    return read_each(connection, rows, point)


def with_speedups(points: Sequence[Point], baseline: str = "") -> list[Point]:
    """Set against the variant `baseline`, else each against its own, which is sought among the points."""
    if not (baseline or any(point.baseline for point in points)):
        return list(points)
    results = [
        {
            "suite": point.suite,
            "benchmark": point.benchmark,
            "variant": point.variant,
            "params": point.params,
            "device": point.device.id,
            "status": point.status,
            "metrics": point.metrics,
            "conditions": point.conditions,
            "protocol": {"end_to_end": True} if point.end_to_end else None,
            "baseline": baseline or point.baseline,
        }
        for point in points
    ]
    return [
        Point._make((*point[:-2], baseline or point.baseline, speedup))
        for point, speedup in zip(points, baseline_speedups(results), strict=True)
    ]
