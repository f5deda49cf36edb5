"""Rates from work and time, and numbers as people read them."""

from collections.abc import Mapping
from typing import Any

# A result that states a rate itself, as an imported table may, keeps it in the metric `<kind>_rate`.
RATE_UNITS = {"flops": "FLOP/s", "edges": "TEPS", "bytes": "B/s", "items": "items/s"}
_STATED_RATES = [(kind, f"{kind}_rate") for kind in RATE_UNITS]

_Steps = tuple[tuple[float, str], ...]
_LARGE: _Steps = ((1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, ""))
_SMALL: _Steps = ((1.0, ""), (1e-3, "m"), (1e-6, "µ"), (1e-9, "n"))
_PREFIXES = dict.fromkeys(("s", "J"), _SMALL) | dict.fromkeys(("B", "W", *RATE_UNITS.values()), _LARGE)


def metric_value(result: Mapping[str, Any], name: str) -> float | None:
    """A metric of a result in document form; None unless the result is `ok`."""
    metric = result["metrics"].get(name) if result["status"] == "ok" else None
    return metric["value"] if metric else None


def rates(result: Mapping[str, Any]) -> dict[str, float]:
    """Work per second by kind, the most telling kind first."""
    metrics, work = result["metrics"] if result["status"] == "ok" else {}, result.get("work") or {}
    seconds, found = "time" in metrics and metrics["time"]["value"], {}
    for kind, stated in _STATED_RATES:
        if stated in metrics:
            found[kind] = metrics[stated]["value"]
        elif seconds and work.get(kind) is not None:
            found[kind] = work[kind] / seconds
    return found


def scale_for(value: float, unit: str) -> tuple[float, str]:
    """The divisor and prefixed unit that suit `value`."""
    steps = _PREFIXES.get(unit, ((1.0, ""),))
    for divisor, prefix in steps[:-1]:
        if abs(value) >= divisor * 0.9995:
            return divisor, prefix + unit
    return steps[-1][0], steps[-1][1] + unit


def three_digits(value: float) -> str:
    return f"{value:.0f}" if 99.95 <= abs(value) < 1e6 else f"{value:#.3g}"


def format_quantity(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    divisor, scaled_unit = scale_for(value, unit)
    return f"{three_digits(value / divisor)} {scaled_unit}".rstrip()


def format_number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else three_digits(value) if value else "0"


def format_ratio(ratio: float) -> str:
    return f"{three_digits(ratio)}×"


def format_share(share: float) -> str:
    return f"{share:.0%}" if abs(share) >= 0.0995 else f"{100 * share:.2g}%" if abs(share) >= 1e-4 else "0%"


def format_size(value: float) -> str:
    """A param as a tick: 4096, 1e8, 2^24 or 2,073,600."""
    if not isinstance(value, int):
        return f"{value:g}"
    digits = str(value).rstrip("0")
    if value >= 10_000 and len(digits) == 1:
        return f"{digits}e{len(str(value)) - 1}"
    if value > 2**16 and value.bit_count() == 1:
        return f"2^{value.bit_length() - 1}"
    return f"{value:,}" if value >= 100_000 else str(value)


def format_first_rate(found: Mapping[str, float]) -> str:
    """Of what `rates` gives."""
    for kind, rate in found.items():
        return format_quantity(rate, RATE_UNITS[kind])
    return ""


def format_main_rate(result: Mapping[str, Any]) -> str:
    return format_first_rate(rates(result))
