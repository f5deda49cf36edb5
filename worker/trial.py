"""One variant on its way from declaration to result: prepared, checked, then timed."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from statistics import fmean, harmonic_mean
from typing import Any

from warpboard.bench import Bench, Call, Variant
from warpboard.document import Check, Metric, Work
from warpboard.summary import median
from warpboard.units import RATE_UNITS

from .checks import judge
from .energy import joules_per_call
from .poison import Outputs
from .rig import Rig
from .sampling import Series
from .telemetry import Watch
from .timers import NO_DEVICE_WORK, OTHER_STREAM, NeedsWallClock, Timer, WallTimer

# From here on, a CPU call is as well timed while it is checked as afterwards.
SLOW_CPU_SECONDS = 0.05
PHASE_BUDGET_SHARE = 0.25
FLAGS = {
    "unchecked": "No output was checked: call bench.expect.",
    NO_DEVICE_WORK: "The call gave the GPU nothing to do. If it runs on the host, declare it with on='cpu'.",
    OTHER_STREAM: "Events did not see all of its work: give stream=, or use driver 555 or later.",
    "no-energy": "This device reports neither energy nor power.",
}


class Trial:
    def __init__(self, rig: Rig, bench: Bench, variant: Variant, still_alive: Callable[[], None]) -> None:
        self.rig, self.bench, self.variant = rig, bench, variant
        prepared = variant.prepare()
        self.call = prepared if isinstance(prepared, Call) else Call(prepared)
        self.inputs = [(item,) for item in bench.sample_inputs()] if bench.sample_inputs else [()]
        self.series: dict[str, Series] = {}
        self.watch = Watch(rig.sensors if variant.on == "gpu" else None, own_processes=1)
        self.check: Check | None = None
        #: Why the wall clock was forced on it. Its rivals must then share that clock.
        self.needs_wall: str | None = None
        self._joules: float | None = None
        self._peak_bytes: list[int] = []
        self._launch_seconds: list[float] = []
        with rig.on_stream(self.call):
            self._check(still_alive)
            try:
                self.timer = rig.choose_timer(self.call, variant.on, self.inputs[0], self._launch_seconds[0])
            except NeedsWallClock as reason:
                self.fall_back(reason)

    def fall_back(self, reason: NeedsWallClock) -> None:
        self.timer, self.needs_wall = self.rig.wall_timer, str(reason)

    def _reset(self) -> None:
        if self.call.reset:
            self.call.reset()
        self.rig.synchronize()

    def _first_call(self) -> Any:
        """It may compile, so it is neither timed nor gated."""
        if self.call.upload:
            self.call.upload()
        self._reset()
        output = self.call.run(*self.inputs[0])
        self.rig.synchronize()
        return output if self.bench.expectation else None

    def _watched_call(self, arguments: tuple[Any, ...]) -> Any:
        self._reset()
        with self.rig.watched_allocations(self._peak_bytes):
            start = time.perf_counter()
            output = self.call.run(*arguments)
            self._launch_seconds.append(time.perf_counter() - start)
        self.rig.synchronize()
        return output

    def _check(self, still_alive: Callable[[], None]) -> None:
        expectation = self.bench.expectation
        with Outputs(self._first_call) as outputs:
            if not expectation:
                self._watched_call(self.inputs[0])
                return
            if self.variant.rtol is not None:
                expectation = replace(expectation, rtol=self.variant.rtol)
            checks = []
            for arguments in self.inputs:
                still_alive()
                self.rig.synchronize()
                outputs.poison()
                self.rig.synchronize()
                checks.append(judge(self._watched_call(arguments), expectation, arguments))
        self.check = max(checks, key=lambda check: check.error or 0)

    def plan_series(self, with_wall: bool) -> None:
        call, rig = self.call, self.rig
        count = rig.request.iterations
        repeats = [()] * count if count else None
        fixed = self.inputs if self.bench.sample_inputs else repeats
        slow = self.variant.on == "cpu" and median(self._launch_seconds) > SLOW_CPU_SECONDS
        taken = list(self._launch_seconds) if slow else []
        self.series = {"time": Series(call, self.timer, rig.budget, fixed, taken)}
        if with_wall and self.timer is not rig.wall_timer:
            self.series["wall"] = Series(call, rig.wall_timer, rig.budget, fixed)
        timer: Timer = WallTimer(rig.card)
        budget = replace(rig.budget, seconds=PHASE_BUDGET_SHARE * rig.budget.seconds)
        self.series |= {name: Series(phase, timer, budget, repeats) for name, phase in self._phases().items()}

    def _phases(self) -> dict[str, Call]:
        call, arguments = self.call, self.inputs[0]
        if not ((upload := call.upload) and (download := call.download)):
            return {}
        output: list[Any] = [None]

        def compute() -> None:
            self._reset()
            output[0] = call.run(*arguments)

        def offload() -> object:
            upload()
            return download(call.run(*arguments))

        return {
            "h2d": Call(upload),
            "d2h": Call(lambda: download(output[0]), reset=compute),
            "total": Call(offload),
        }

    def measure_energy(self) -> None:
        """`reset` has to run in the loop, so a loop of its own is subtracted."""
        call, sensors, arguments = self.call, self.rig.sensors, cycle(self.inputs)
        if not sensors:
            return

        def once() -> None:
            if call.reset:
                call.reset()
            call.run(*next(arguments))

        self._joules = joules_per_call(sensors, once, self.rig.synchronize)
        if self._joules and call.reset:
            self._joules = max(
                0, self._joules - (joules_per_call(sensors, call.reset, self.rig.synchronize) or 0)
            )

    def _metrics_and_work(self, with_wall: bool) -> tuple[dict[str, Metric], dict[str, float]]:
        bench, call = self.bench, self.call
        metrics = {name: Metric(unit="s", samples=series.samples) for name, series in self.series.items()}
        if call.end_to_end:
            metrics["total"] = metrics["time"]
        if with_wall:
            metrics.setdefault("wall", metrics["time"])
        if self._joules is not None:
            metrics["energy"] = Metric(unit="J", value=float(self._joules))
        for name, (value, unit) in {**bench.declared_metrics, **call.metrics}.items():
            metrics[name] = Metric(unit=unit, value=float(value))
        work = {**bench.declared_work, **call.work}
        if bench.sample_work:
            per_sample = [bench.sample_work(*item) for item in self.inputs]
            for kind in per_sample[0]:
                amounts = [float(amount[kind]) for amount in per_sample]
                pairs = zip(amounts, self.series["time"].samples, strict=True)
                mean_rate = harmonic_mean([amount / seconds for amount, seconds in pairs])
                work[kind] = fmean(amounts)
                metrics[kind] = Metric(unit=kind, samples=amounts)
                metrics[f"{kind}_rate"] = Metric(unit=RATE_UNITS[kind], value=float(mean_rate))
        return metrics, work

    def result_fields(self, with_wall: bool) -> dict[str, Any]:
        """What measuring adds to a `Result`."""
        timed, on_gpu = self.series["time"], self.variant.on == "gpu"
        metrics, work = self._metrics_and_work(with_wall)
        protocol = {
            "samples": len(timed.samples),
            "stopped_by": timed.stop_reason,
            "end_to_end": self.call.end_to_end,
            "wall_clock_because": self.needs_wall,
        }
        no_energy = on_gpu and self.rig.request.energy and self._joules is None
        doubts = {self.needs_wall, not self.check and "unchecked", no_energy and "no-energy"}
        flags = {name: remedy for name, remedy in FLAGS.items() if name in doubts} | self.watch.flags()
        telemetry = (self.watch.facts() or {}) | {"call_memory_bytes": max(self._peak_bytes, default=0)}
        info = {**self.bench.declared_info, **self.call.info}
        return {
            "metrics": metrics,
            "work": Work(**{kind: plain(amount) for kind, amount in work.items()}) if work else None,
            "check": self.check,
            "conditions": self.rig.conditions(self.variant.on, self.timer),
            "protocol": {name: fact for name, fact in protocol.items() if fact},
            "telemetry": telemetry if on_gpu else None,
            "info": {name: plain(fact) for name, fact in info.items()} or None,
            "flags": flags or None,
        }


def plain(value: Any) -> Any:
    """A NumPy or CuPy scalar as Python's own."""
    return value.item() if hasattr(value, "item") else value
