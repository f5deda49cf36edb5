"""Points as a table, and a count of those that are not `ok`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter

from warpboard.units import RATE_UNITS

from ..store.points import Point
from ..tabular import Column, Row, Rows, Table
from .axes import constant_params, is_number, param_values, show_params
from .lines import source_of
from .measures import RATE_TITLES, check_error, metric_units
from .ranking import conditions_of
from .view import Stat, listed

MOST_EXTRA_COLUMNS = 100
_COPIED = (
    *("suite", "benchmark", "variant", "device", "device_name", "run_id", "at", "path"),
    *("status", "time", "time_low", "time_high", "ceiling_share"),
)


def _spread(point: Point) -> float | None:
    time = point["time"]
    return (point["time_high"] - point["time_low"]) / time if time and point["time_low"] else None


def _remarks(point: Point) -> str:
    return "; ".join(filter(None, (point.get("message"), *point.get("flags", ()))))


def _row(point: Point) -> Row:
    row = {name: point[name] for name in _COPIED}
    for name, value in point["params"].items():
        row[f"param.{name}"] = value
    for kind, rate in point["rates"].items():
        row[f"{kind}_rate"] = rate
    for name, metric in point["metrics"].items() if point["status"] == "ok" else ():
        row[f"metric.{name}"] = metric["value"]
    row.update(
        params=show_params(point["params"]),
        speedup=point.get("speedup"),
        spread=_spread(point),
        error=check_error(point),
        conditions=conditions_of(point),
        source=source_of(point),
        message=_remarks(point),
    )
    return row


def results_table(points: Sequence[Point]) -> Table:
    """The page shows the columns that tell rows apart; an export has them all."""

    def varies(key: str) -> bool:
        return len(set(map(itemgetter(key), points))) > 1

    def has(key: str) -> bool:
        return any(point.get(key) is not None for point in points)

    mixed = varies("benchmark") or varies("suite")
    constant, values = constant_params(points), param_values(points)
    kinds = {
        kind for own in {tuple(point["rates"]) for point in points} for kind in (own[:1] if mixed else own)
    }
    timings = {(point["device_id"], conditions_of(point)) for point in points}
    sources = {source_of(point) for point in {point["run_id"]: point for point in points}.values()}
    columns = [
        Column("suite", "Suite", shown=varies("suite")),
        Column("benchmark", "Benchmark", shown=mixed),
        Column("variant", "Variant", "variant", link="path"),
        Column("device", "Device", shown=False),
        *[Column("device_name", "Device", exported=False)] * varies("device"),
        *[Column("params", "Params", exported=False)] * (mixed and bool(values)),
        *(
            Column(
                f"param.{name}",
                name,
                "number" if is_number(known[0]) else "text",
                shown=not mixed and name not in constant,
            )
            for name, known in list(values.items())[:MOST_EXTRA_COLUMNS]
        ),
        Column("status", "Status", "badge", shown=any(point["status"] != "ok" for point in points)),
        Column("time", "Time", "quantity", "s", shown=has("time")),
        Column("time_low", "First quartile", "quantity", "s", shown=False),
        Column("time_high", "Third quartile", "quantity", "s", shown=False),
        Column("spread", "Spread", "share", shown=has("time_low")),
        *(
            Column(f"{kind}_rate", RATE_TITLES[kind], "quantity", unit, shown=kind in kinds)
            for kind, unit in RATE_UNITS.items()
        ),
        Column("speedup", "vs baseline", "ratio", shown=has("speedup")),
        Column("ceiling_share", "Of ceiling", "share", shown=has("ceiling_share")),
        Column("error", "Error", "number", shown=any(map(check_error, points))),
        *(
            Column(f"metric.{name}", name.capitalize(), "quantity", unit, shown=name == "energy")
            for name, unit in list(metric_units(points).items())[:MOST_EXTRA_COLUMNS]
            if name != "time"
        ),
        Column("conditions", "Conditions", shown=len(timings) > len(dict(timings))),
        Column("source", "Source", shown=len(sources) > 1 or any(point["stand_in"] for point in points)),
        Column("message", "Remarks", shown=has("message") or has("flags")),
        Column("run_id", "Run", shown=False),
        Column("at", "Measured", "moment", shown=False),
    ]
    return Table("results", "Results", columns, Rows(points, _row))


def status_stats(points: Sequence[Point]) -> Iterator[Stat]:
    if troubled := [point for point in points if point["status"] != "ok"]:
        counts = Counter(point["status"] for point in troubled)
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        variants = listed((point["variant"] for point in troubled), 3)
        yield Stat("Without a time", summary, variants, "bad" if counts.keys() - {"skipped"} else "")
