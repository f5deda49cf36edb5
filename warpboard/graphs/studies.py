"""Groups segment results, measured or imported, by the graph and the search that they describe."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..limits import MAX_SECONDS
from ..params import Params, format_params, params_key
from ..units import format_quantity, metric_value, rates
from .planner import Timing, best_plan

#: A result in document form whose `device` is the device's name, with `device_kind` beside it.
Point = Mapping[str, Any]
Row = dict[str, Any]

SUITE = "graph"
BENCHMARKS = ("bfs_segment", "sssp_segment")
_GRAPH_PARAMS = ("graph", "scale", "degree")
SHAPE_PARAMS = ("blocks", "threads")
SEGMENT_FACTS = ("start", "end", "avg_deg", "min_deg", "max_deg", "num_edges")


@dataclass(frozen=True)
class Study:
    """`rows` are the timings by epoch and segment. An SSSP has one epoch, 0: a sweep."""

    name: str
    benchmark: str
    params: Params
    #: Each device's kind, where known.
    devices: Mapping[str, str | None]
    rows: Sequence[Row]

    @property
    def search(self) -> str:
        return self.benchmark.removesuffix("_segment")


def _is_timing(point: Point) -> bool:
    params = point["params"]
    return (
        point["suite"] == SUITE
        and point["benchmark"] in BENCHMARKS
        and metric_value(point, "time") is not None
        and all(type(place) is int for place in (params.get("segment"), params.get("epoch", 0)))
    )


def _rows(points: Sequence[Point]) -> list[Row]:
    """A kernel's name includes its launch shape where a device ran it in several."""

    def shape_of(point: Point) -> Params:
        return {name: point["params"][name] for name in SHAPE_PARAMS if name in point["params"]}

    launches = {(point["device"], point["variant"], params_key(shape_of(point))) for point in points}
    shapes = Counter(launch[:2] for launch in launches)
    rows = []
    for point in points:
        variant, info, rate = point["variant"], point.get("info", {}), rates(point).get("edges")
        several = shapes[point["device"], variant] > 1
        rows.append(
            {
                "epoch": point["params"].get("epoch", 0),
                "segment": point["params"]["segment"],
                "device": point["device"],
                "kernel": f"{variant} {format_params(shape_of(point))}".rstrip() if several else variant,
                "variant": variant,
                **{name: point["params"].get(name) for name in SHAPE_PARAMS},
                **{name: info.get(name) for name in (*SEGMENT_FACTS, "vertices")},
                "seconds": metric_value(point, "time"),
                "gteps": None if rate is None else rate / 1e9,
                **{name: metric_value(point, name) for name in ("send", "receive")},
            }
        )
    winners: dict[tuple[int, int], Row] = {}
    for row in sorted(rows, key=lambda row: row["seconds"]):
        row["winner"] = winners.setdefault((row["epoch"], row["segment"]), row) is row
    return sorted(rows, key=lambda row: (row["epoch"], row["segment"], row["device"], row["kernel"]))


def find_studies(points: Iterable[Point]) -> list[Study]:
    """The user's own first, then by name. Of two results for one case and device, the later counts."""
    groups: defaultdict[tuple[Any, ...], dict[object, Point]] = defaultdict(dict)
    for point in sorted(filter(_is_timing, points), key=lambda point: point.get("at") or ""):
        params = point["params"]
        shared = {name: params[name] for name in params if name not in ("epoch", "segment", *SHAPE_PARAMS)}
        group = groups[bool(point.get("example")), point["benchmark"], params_key(shared)]
        group[point["device"], point["variant"], params_key(params)] = point
    studies = []
    for (example, benchmark, key), group in sorted(groups.items()):
        found = {name: value for name, (_, value) in key}
        params = {name: found[name] for name in (*_GRAPH_PARAMS, *found) if name in found}
        name = f"{benchmark.removesuffix('_segment')} {format_params(params)}".rstrip() + (
            " (example)" if example else ""
        )
        devices = {point["device"]: point.get("device_kind") for point in group.values()}
        studies.append(
            Study(name, benchmark, params, dict(sorted(devices.items())), _rows(list(group.values())))
        )
    return studies


def _check_whole(study: Study, rows: Sequence[Row]) -> None:
    """Refuse results that cut the graph in different ways, or leave a part of it out."""
    ranges: dict[int, Row] = {}
    for row in rows:
        first = ranges.setdefault(row["segment"], row)
        if (first["start"], first["end"]) != (row["start"], row["end"]):
            raise InputError(
                f"segment {row['segment']} is vertices {first['start']} to {first['end']} on "
                f"{first['device']} and {row['start']} to {row['end']} on {row['device']}: "
                "import each graph with its own --param graph=NAME"
            )
    # A graph of few vertices has fewer segments than were asked for.
    limits = [limit for limit in (study.params.get("segments"), rows[0]["vertices"]) if type(limit) is int]
    expected = min(limits, default=len(ranges))
    for epoch, count in Counter(
        epoch for epoch, _ in {(row["epoch"], row["segment"]) for row in rows}
    ).items():
        if count < expected:
            raise InputError(f"only {count} of the {expected} segments of epoch {epoch} have a time")


def _cost(seconds: float | None) -> float:
    return min(max(seconds or 0, 0), MAX_SECONDS)


def plan_study(study: Study, counts: Mapping[str, int]) -> dict[str, Any]:
    """The best plan for `counts` of each device, as plain data."""
    counts = {device: count for device, count in counts.items() if count}
    if not counts:
        raise InputError("choose at least one device")
    rows = [row for row in study.rows if row["device"] in counts]
    _check_whole(study, rows)
    if missing := {row["epoch"] for row in study.rows} - {row["epoch"] for row in rows}:
        raise InputError(f"epoch {min(missing)} was not measured on {' or '.join(counts)}")
    fields = ("device", "kernel", "epoch", "segment", "seconds")
    timings = [
        Timing(**{name: row[name] for name in fields}, send=_cost(row["send"]), receive=_cost(row["receive"]))
        for row in rows
    ]
    plan = best_plan(timings, counts)
    floor = format_quantity(plan.floor, "s")
    notes = (
        []
        if plan.proven
        else [f"The solver ran out of time: a better plan may exist, but none under {floor}."]
    )
    unmeasured = {
        row["device"] for row in rows if row["send"] is None and study.devices[row["device"]] != "cpu"
    }
    if unmeasured and len(plan.devices) > 1:
        notes.append(f"Transfers were not measured on {', '.join(sorted(unmeasured))}, and count as free.")
    single = plan.best_alone
    return {
        "verdict": plan.verdict,
        "seconds": plan.seconds,
        "covers": "one sweep" if study.search == "sssp" else f"{len(plan.epoch_seconds)} measured levels",
        "best_single": single and {"device": single[0], "seconds": single[1]},
        "speedup": single[1] / plan.seconds if single and plan.seconds else None,
        "proven": plan.proven,
        "notes": notes,
        "counts": counts,
        "alone": plan.alone,
        "epochs": [{"epoch": epoch, "seconds": seconds} for epoch, seconds in plan.epoch_seconds.items()],
        "assignments": [{name: getattr(chosen, name) for name in fields} for chosen in plan.assignments],
    }
