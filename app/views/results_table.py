"""Points as a table, and a count of those that are not `ok`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter

from warpboard.units import RATE_UNITS

from ..tabular import Column, Row, Rows, Table
from .measures import RATE_TITLES, metric_units
from .params import constant_params, is_number, param_values, show_params
from .point import Point
from .view import Stat, listed

MOST_EXTRA_COLUMNS = 100


def _row(point: Point) -> Row:
    row = {
        "suite": point.suite,
        "benchmark": point.benchmark,
        "variant": point.variant,
        "params": show_params(point.params),
        "device": point.device.label,
        "device_name": point.device.name,
        "status": point.status,
        "time": point.time,
        "time_low": point.time_low,
        "time_high": point.time_high,
        "spread": point.spread,
        "speedup": point.speedup,
        "ceiling_share": point.ceiling_share,
        "error": point.error,
        "conditions": point.conditions.text,
        "source": point.run.source,
        "message": "; ".join(filter(None, (point.message, *point.flags))),
        "run_id": point.run.id,
        "at": point.run.at,
        "path": point.path,
    }
    for name, value in point.params.items():
        row[f"param.{name}"] = value
    for kind, rate in point.rates.items():
        row[f"{kind}_rate"] = rate
    for name, metric in point.metrics.items():
        row[f"metric.{name}"] = metric["value"]
    return row


def results_table(points: Sequence[Point]) -> Table:
    """The page shows the columns that tell rows apart; an export has them all."""

    def varies(key: str) -> bool:
        return len(set(map(attrgetter(key), points))) > 1

    def has(key: str) -> bool:
        return any(map(attrgetter(key), points))

    mixed = varies("benchmark") or varies("suite")
    constant, values = constant_params(points), param_values(points)
    kinds = {kind for own in {tuple(point.rates) for point in points} for kind in (own[:1] if mixed else own)}
    timings = {(point.device.id, point.conditions.text) for point in points if point.status == "ok"}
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
        Column("status", "Status", "badge", shown=any(point.status != "ok" for point in points)),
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
        Column("error", "Error", "number", shown=has("error")),
        *(
            Column(f"metric.{name}", name.capitalize(), "quantity", unit, shown=name == "energy")
            for name, unit in list(metric_units(points).items())[:MOST_EXTRA_COLUMNS]
            if name != "time"
        ),
        Column("conditions", "Conditions", shown=len(timings) > len(dict(timings))),
        Column("source", "Source", shown=varies("run.source") or has("stand_in")),
        Column("message", "Remarks", shown=has("message") or has("flags")),
        Column("run_id", "Run", shown=False),
        Column("at", "Measured", "moment", shown=False),
    ]
    return Table("results", "Results", columns, Rows(points, _row))


def status_stats(points: Sequence[Point]) -> Iterator[Stat]:
    if troubled := [point for point in points if point.status != "ok"]:
        counts = Counter(point.status for point in troubled)
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        variants = listed((point.variant for point in troubled), 3)
        yield Stat("Without a time", summary, variants, "bad" if counts.keys() - {"skipped"} else "")
