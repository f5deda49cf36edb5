"""What nvbench's JSON and Markdown share."""

from ...params import Params
from ..report import Row

# nvbench's cold measurement is ours with `--timer events`.
_COLD = {"timer": "events", "cache": "cold"}


def state_row(benchmark: str, state: str, params: Params, card: object) -> Row:
    """A state that names no card ran on the CPU alone."""
    name = f"{benchmark} [{state}]" if state else benchmark
    return Row(name, benchmark, params=params, device="cpu" if card is None else f"gpu{card}")


def skip(row: Row, reason: str) -> None:
    """nvbench records an exception as a skip."""
    row.status, row.message = "failed" if reason.startswith("Unexpected") else "skipped", reason


def choose_time(row: Row) -> None:
    """The cold GPU time, else whichever was measured."""
    if "time" in row.metrics:
        row.extra["conditions"] = _COLD
    elif "batch_time" in row.metrics:
        row.metrics["time"] = row.metrics.pop("batch_time")
        row.extra["conditions"] = {"timer": "batch", "cache": "hot"}
    elif "cpu_time" in row.metrics:
        row.metrics["time"] = row.metrics.pop("cpu_time")
