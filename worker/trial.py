"""One variant on its way from declaration to result: prepared, checked, then timed."""

import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from statistics import fmean, harmonic_mean
from typing import Any

from warpboard.bench import Bench, Call, Variant
from warpboard.document import Check, Metric, Work
from warpboard.units import RATE_UNITS

from .checks import checked_call
from .rig import Rig
from .sampling import Series
from .timers import Timer, WallTimer


class Trial:
    def __init__(self, rig: Rig, bench: Bench, variant: Variant) -> None:
        self.rig, self.bench, self.variant = rig, bench, variant
        prepared = variant.prepare()
        self.call = prepared if isinstance(prepared, Call) else Call(prepared)
        self.inputs = [(item,) for item in bench.sample_inputs()] if bench.sample_inputs else None
        self.series: dict[str, Series] = {}
        with self.on_stream():
            self.check, self.seconds_per_call = self._check()
            self.timer = rig.choose_timer(
                self.call, variant.on, (self.inputs or [()])[0], self.seconds_per_call
            )

    def on_stream(self) -> AbstractContextManager[Any]:
        if self.call.stream is None:
            return nullcontext()
        from cupy import cuda

        stream = self.call.stream
        context: AbstractContextManager[Any] = cuda.ExternalStream(
            getattr(stream, "cuda_stream", None) or stream.ptr
        )
        return context

    def _check(self) -> tuple[Check | None, float]:
        """Check the output for every input, and time one call roughly. The first call may compile."""
        call, inputs, rig = self.call, self.inputs or [()], self.rig
        if call.upload:
            call.upload()
        if call.reset:
            call.reset()
        rig.synchronize()
        start = time.perf_counter()
        earlier = call.run(*inputs[0])
        rig.synchronize()
        seconds = time.perf_counter() - start
        checks = []
        if expectation := self.bench.expectation:
            if self.variant.rtol is not None:
                expectation = replace(expectation, rtol=self.variant.rtol)
            with rig.poisoned_allocations():
                checks = [checked_call(call, expectation, earlier, item, rig.synchronize) for item in inputs]
        if self.variant.on == "gpu":
            (seconds,) = rig.wall_timer.sample(call, inputs[:1])
        return max(checks, key=lambda check: check.error or 0, default=None), seconds

    @property
    def synchronises(self) -> bool:
        """Whether the wall clock was forced on it, which its rivals must then share."""
        return self.variant.on == "gpu" and self.timer is not self.rig.gpu_timer and not self.call.end_to_end

    def plan_series(self, with_wall: bool) -> None:
        call = self.call
        self._add("time", call, self.timer)
        if with_wall and self.timer is not self.rig.wall_timer:
            self._add("wall", call, self.rig.wall_timer)
        if (upload := call.upload) and (download := call.download):
            host_timer = WallTimer(self.rig.card)
            output: list[Any] = [None]

            def compute() -> None:
                if call.reset:
                    call.reset()
                output[0] = call.run()

            def offload() -> object:
                upload()
                return download(call.run())

            self._add("h2d", Call(upload), host_timer)
            self._add("d2h", Call(lambda: download(output[0]), reset=compute), host_timer)
            self._add("total", Call(offload), host_timer)

    def _add(self, metric: str, call: Call, timer: Timer) -> None:
        count = self.rig.request.iterations
        fixed = self.inputs or ([()] * count if count else None)
        self.series[metric] = Series(call, timer, self.rig.budget, fixed)

    def result_fields(self, with_wall: bool) -> dict[str, Any]:
        """What measuring adds to a `Result`."""
        bench, call, timed = self.bench, self.call, self.series["time"]
        metrics = {name: Metric(unit="s", samples=series.samples) for name, series in self.series.items()}
        if call.end_to_end:
            metrics["total"] = metrics["time"]
        elif with_wall:
            metrics.setdefault("wall", metrics["time"])
        for name, (value, unit) in {**bench.declared_metrics, **call.metrics}.items():
            metrics[name] = Metric(unit=unit, value=float(value))
        work = {**bench.declared_work, **call.work}
        if bench.sample_work and self.inputs:
            per_sample = [bench.sample_work(*item) for item in self.inputs]
            for kind in per_sample[0]:
                amounts = [float(amount[kind]) for amount in per_sample]
                each_rate = [amount / seconds for amount, seconds in zip(amounts, timed.samples, strict=True)]
                work[kind] = fmean(amounts)
                metrics[kind] = Metric(unit=kind, samples=amounts)
                metrics[f"{kind}_rate"] = Metric(unit=RATE_UNITS[kind], value=float(harmonic_mean(each_rate)))
        protocol = {"samples": len(timed.samples), "stopped_by": timed.stop_reason}
        return {
            "metrics": metrics,
            "work": Work(**{kind: plain(amount) for kind, amount in work.items()}) if work else None,
            "check": self.check,
            "conditions": self.rig.conditions(self.variant.on, self.timer),
            "protocol": protocol | ({"end_to_end": True} if call.end_to_end else {}),
            "info": {name: plain(fact) for name, fact in {**bench.declared_info, **call.info}.items()}
            or None,
            "flags": None if self.check else {"unchecked": "No output was checked: call bench.expect."},
        }


def plain(value: Any) -> Any:
    """A NumPy or CuPy scalar as Python's own."""
    return value.item() if hasattr(value, "item") else value
