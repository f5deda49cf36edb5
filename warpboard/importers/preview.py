"""What the command, the route and the page say about an import."""

from collections import Counter
from typing import Any

from ..document import Result, Run
from ..params import format_params
from ..units import RATE_UNITS, format_main_rate, format_quantity, metric_value
from . import Imported

ROWS_SHOWN = 50


def _row(result: Result, run: Run) -> dict[str, str | None]:
    data = result.model_dump(exclude_none=True)
    seconds, rate = metric_value(data, "time"), format_main_rate(data)
    if (
        result.status == "ok"
        and seconds is None
        and not any(f"{kind}_rate" in result.metrics for kind in RATE_UNITS)
    ):
        rate = next((f"{name} {item.value:g} {item.unit}" for name, item in result.metrics.items()), "")
    return {
        "benchmark": f"{result.suite}/{result.benchmark}".removeprefix("default/"),
        "variant": result.variant,
        "params": format_params(result.params),
        "device": run.devices[result.device].name,
        "time": format_quantity(seconds, "s"),
        "rate": rate,
        "status": result.status,
        "message": result.message,
    }


def describe(imported: Imported) -> dict[str, Any]:
    """`rows` are the first results, as text."""
    first = [(result, run) for run in imported.runs[:ROWS_SHOWN] for result in run.results[:ROWS_SHOWN]]
    return {
        "format": imported.format,
        "notes": imported.notes,
        "runs": [
            {
                "id": run.id,
                "devices": [device.name for device in run.devices.values()],
                "counts": Counter(result.status for result in run.results),
            }
            for run in imported.runs
        ],
        "rows": [_row(*pair) for pair in first[:ROWS_SHOWN]],
    }
