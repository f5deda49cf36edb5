"""A Jetson's sensors, from sysfs: its NVML names the device and knows little else."""

import re
from pathlib import Path
from typing import Any

from .telemetry import Reading

ROOT = Path("/")
_GPU_NODE = re.compile(r"\.(gpu|ga10b|gv11b|gp10b)$")


def is_jetson() -> bool:
    """A container has no release file, but sees the board's device tree."""
    compatible = _text(ROOT / "sys/firmware/devicetree/base/compatible")
    return (ROOT / "etc/nv_tegra_release").exists() or "nvidia,tegra" in compatible


def _text(path: Path) -> str:
    """Empty where a sensor is absent, or asleep with the GPU."""
    try:
        with path.open("rb", buffering=0) as file:
            return (file.read() or b"").decode(errors="replace").strip()
    except OSError:
        return ""


def _number(path: Path | None, per_unit: float = 1) -> float | None:
    text = _text(path) if path else ""
    return int(text) / per_unit if text.isdigit() else None


class JetsonSensors:
    def __init__(self) -> None:
        classes = ROOT / "sys/class"
        self._devfreq = next(
            (node for node in classes.glob("devfreq/*") if _GPU_NODE.search(node.name)), None
        )
        zones = classes.glob("thermal/thermal_zone*")
        self._temperature = next((z / "temp" for z in zones if "gpu" in _text(z / "type").lower()), None)
        self._coolers = [
            cooler / "cur_state"
            for cooler in classes.glob("thermal/cooling_device*")
            if _GPU_NODE.search(_text(cooler / "type"))
        ]
        # The GPU shares its rail: VDD_GPU_SOC on an AGX Orin, VDD_CPU_GPU_CV on an NX or Nano.
        self._rail = next(
            (
                label
                for label in sorted(classes.glob("hwmon/*/in?_label"))
                if _text(label.with_name("name")).startswith("ina3221") and "GPU" in _text(label)
            ),
            None,
        )
        self._overcurrent_counters = list(classes.glob("hwmon/*/oc?_event_cnt"))
        self._overcurrents = self._count_overcurrents()

    def _count_overcurrents(self) -> float:
        return sum(_number(counter) or 0 for counter in self._overcurrent_counters)

    def _clock_mhz(self, name: str) -> float | None:
        return _number(self._devfreq and self._devfreq / name, 1e6)

    def properties(self) -> dict[str, Any]:
        mode = re.search(r"pmode:(\d+)", _text(ROOT / "var/lib/nvpmodel/status"))
        models = re.findall(
            r"^< *POWER_MODEL ID=(\d+) NAME=(\S+) *>", _text(ROOT / "etc/nvpmodel.conf"), re.M
        )
        number = mode and str(int(mode[1]))
        return {
            "power_mode": number and dict(models).get(number, number),
            "max_sm_clock_mhz": self._clock_mhz("max_freq"),
            "power_rail": self._rail and _text(self._rail),
        }

    def read(self) -> Reading:
        before, self._overcurrents = self._overcurrents, self._count_overcurrents()
        throttles = {"thermal": any(map(_number, self._coolers)), "power-brake": self._overcurrents > before}
        # Host and GPU share the memory.
        kibibytes = dict(re.findall(r"^(\w+): +(\d+) kB", _text(ROOT / "proc/meminfo"), re.M))
        used = 1024 * (int(kibibytes.get("MemTotal", 0)) - int(kibibytes.get("MemAvailable", 0)))
        return Reading(
            sm_clock_mhz=self._clock_mhz("cur_freq"),
            power_w=self.watts(),
            temperature_c=_number(self._temperature, 1000),
            memory_bytes=used or None,
            throttles=frozenset(name for name, active in throttles.items() if active),
        )

    def processes(self) -> None:
        return None

    def watts(self) -> float | None:
        if not self._rail:
            return None
        channel = self._rail.name.removeprefix("in").removesuffix("_label")
        volts, amperes = (_number(self._rail.with_name(f"{n}{channel}_input"), 1000) for n in ("in", "curr"))
        return volts * amperes if volts and amperes else None

    def joules(self) -> None:
        return None
