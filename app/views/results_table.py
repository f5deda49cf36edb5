"""Points as a table, and a count of those that are not `ok`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from warpboard.units import RATE_UNITS

from ..store.points import Point
from ..tabular import Column, Row, Table
from .axes import constant_params, is_number, param_values, show_params
from .lines import source_of
from .measures import RATE_TITLES, check_error
from .ranking import conditions_of
from .view import Stat, listed

MOST_EXTRA_COLUMNS = 100
_COPIED = ("suite", "benchmark", "variant", "device", "status", "time", "time_low", "time_high", "path")


def _row(point: Point) -> Row:
    ok, time = point["status"] == "ok", point["time"]
    return (
        {name: point[name] for name in (*_COPIED, "speedup", "ceiling_share", "run_id", "at", "device_name")}
        | {f"param.{name}": value for name, value in point["params"].items()}
        | {f"{kind}_rate": rate for kind, rate in point["rates"].items()}
        | {f"metric.{name}": metric["value"] for name, metric in point["metrics"].items() if ok}
        | {
            "params": show_params(point["params"]),
            "spread": (point["time_high"] - point["time_low"]) / time if time and point["time_low"] else None,
            "error": check_error(point),
            "conditions": conditions_of(point),
            "source": source_of(point),
            "message": "; ".join(filter(None, (point.get("message"), *point.get("flags", ())))),
        }
    )


def results_table(points: Sequence[Point]) -> Table:
    """The page shows the columns that tell rows apart; an export has them all."""
    rows = [_row(point) for point in points]

    def varies(key: str) -> bool:
        return len({row[key] for row in rows}) > 1

    mixed = varies("benchmark") or varies("suite")
    constant = constant_params(points)
    metrics = {name: metric["unit"] for point in points for name, metric in point["metrics"].items()}
    main_rates = {next(iter(point["rates"]), None) for point in points}
    columns = [
        Column("suite", "Suite", shown=varies("suite")),
        Column("benchmark", "Benchmark", shown=mixed),
        Column("variant", "Variant", "variant", link="path"),
        Column("device", "Device", shown=False),
        *[Column("device_name", "Device", exported=False)] * varies("device"),
        *[Column("params", "Params", exported=False)] * mixed,
        *(
            Column(
                f"param.{name}",
                name,
                "number" if is_number(values[0]) else "text",
                shown=not mixed and name not in constant,
            )
            for name, values in list(param_values(points).items())[:MOST_EXTRA_COLUMNS]
        ),
        Column("status", "Status", "badge", shown=any(row["status"] != "ok" for row in rows)),
        Column("time", "Time", "quantity", "s"),
        Column("time_low", "First quartile", "quantity", "s", shown=False),
        Column("time_high", "Third quartile", "quantity", "s", shown=False),
        Column("spread", "Spread", "share"),
        *(
            Column(f"{kind}_rate", RATE_TITLES[kind], "quantity", unit, shown=not mixed or kind in main_rates)
            for kind, unit in RATE_UNITS.items()
        ),
        Column("speedup", "vs baseline", "ratio"),
        Column("ceiling_share", "Of ceiling", "share"),
        Column("error", "Error", "number", shown=any(row["error"] for row in rows)),
        *(
            Column(f"metric.{name}", name.capitalize(), "quantity", unit, shown=name == "energy")
            for name, unit in list(metrics.items())[:MOST_EXTRA_COLUMNS]
            if name != "time"
        ),
        Column(
            "conditions",
            "Conditions",
            shown=len({(r["device"], r["conditions"]) for r in rows}) > len({r["device"] for r in rows}),
        ),
        Column("source", "Source", shown=varies("source") or any(point["stand_in"] for point in points)),
        Column("message", "Remarks"),
        Column("run_id", "Run", shown=False),
        Column("at", "Measured", "moment", shown=False),
    ]
    return Table("results", "Results", columns, rows)


def status_stats(points: Sequence[Point]) -> Iterator[Stat]:
    if troubled := [point for point in points if point["status"] != "ok"]:
        counts = Counter(point["status"] for point in troubled)
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        variants = listed((point["variant"] for point in troubled), 3)
        yield Stat("Without a time", summary, variants, "bad" if counts.keys() - {"skipped"} else "")
