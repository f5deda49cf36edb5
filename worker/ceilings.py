"""Flags a rate that the device cannot reach: its work is overstated, or part of it went untimed."""

import hashlib
import json

from warpboard import home
from warpboard.bench import CEILINGS
from warpboard.document import Device, Result
from warpboard.units import RATE_UNITS, format_quantity, rates

from .request import Request

MARGIN = 1.1
# The most that any card of a compute capability does per SM and clock, without sparsity.
_ARITHMETIC = ("fp32", "fp64", "fp16-tensor", "tf32-tensor")
_FLOPS_PER_SM_CLOCK = {
    "7.0": (128, 64, 1024, 0),
    "7.5": (128, 4, 1024, 0),
    "8.0": (128, 128, 2048, 1024),
    "8.6": (256, 4, 1024, 512),
    "8.7": (256, 4, 2048, 1024),
    "8.9": (256, 4, 1024, 512),
    "9.0": (256, 256, 4096, 2048),
}


def _number(device: Device, name: str) -> float:
    return float((device.properties or {}).get(name) or 0)


def nominal_ceilings(device: Device) -> dict[str, float]:
    """From clocks and widths, for as long as nothing is measured. A Jetson reports no memory bus."""
    per_clock = _FLOPS_PER_SM_CLOCK.get(str((device.properties or {}).get("compute_capability")), ())
    clocks = _number(device, "sm_count") * _number(device, "max_sm_clock_mhz") * 1e6
    bandwidth = 2e6 * _number(device, "max_memory_clock_mhz") * _number(device, "memory_bus_bits") / 8
    found = {name: clocks * flops for name, flops in zip(_ARITHMETIC, per_clock, strict=False)}
    return found | {"copy": bandwidth, "read": bandwidth}


class Ceilings:
    """A GPU's best rates in the `ceilings` suite, kept in the data folder."""

    def __init__(self, device: Device, request: Request) -> None:
        identity = hashlib.sha256(f"{device.model_dump_json()} {request.clocks}".encode()).hexdigest()
        self._path = home.data_folder() / f"ceilings-{identity[:16]}.json"
        self._measured: dict[str, float] = json.loads(self._path.read_bytes()) if self._path.exists() else {}
        self._nominal, self._l2_bytes = nominal_ceilings(device), _number(device, "l2_bytes")
        # A chosen size or variant may lie far below the ceiling, and a hot cache above it.
        narrowed = request.overrides or request.variants or request.cases
        self._learns = request.cache == "cold" and not narrowed

    def review(self, result: Result) -> Result:
        if result.status != "ok" or result.device == "cpu" or not result.work:
            return result
        found = rates(result.model_dump(exclude_none=True))
        if result.suite == "ceilings" and result.benchmark in CEILINGS:
            self._learn(result, found.get(CEILINGS[result.benchmark], 0))
        elif complaint := self._complaint(result, found):
            return result.model_copy(update={"flags": (result.flags or {}) | {"over-ceiling": complaint}})
        return result

    def _learn(self, result: Result, rate: float) -> None:
        alone = "shared" not in (result.flags or {})
        if self._learns and alone and rate > self._measured.get(result.benchmark, 0):
            self._measured[result.benchmark] = rate
            home.write_private(self._path, json.dumps(self._measured))

    def _share_from_memory(self, result: Result, ceiling: str) -> float:
        """A hot L2 holds its size in data. A cold one still takes in writes, up to half of a copy's bytes."""
        if ceiling not in ("copy", "read") or not (result.work and result.work.bytes):
            return 1
        hot = result.conditions and result.conditions.cache == "hot"
        cacheable = 1 if hot else 0.5 if ceiling == "copy" else 0
        return 1 - min(cacheable, self._l2_bytes / result.work.bytes)

    def _complaint(self, result: Result, found: dict[str, float]) -> str | None:
        # Whatever else bounds a variant, its bytes pass through memory.
        bounds = {"bytes": "copy"} | ({CEILINGS[result.ceiling]: result.ceiling} if result.ceiling else {})
        for kind, name in bounds.items():
            limit = self._measured.get(name) or self._nominal.get(name)
            if limit and found.get(kind, 0) * self._share_from_memory(result, name) > MARGIN * limit:
                rate, ceiling = (format_quantity(value, RATE_UNITS[kind]) for value in (found[kind], limit))
                origin = "measured" if name in self._measured else "nominal"
                return (
                    f"{rate} is above the {origin} {name} ceiling of {ceiling}. "
                    f"Check the declared {kind}, and that every call does all of the work."
                )
        return None
