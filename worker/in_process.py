"""Measures one call in the caller's own process, where errors are simply raised."""

from contextlib import nullcontext
from typing import Any

from warpboard.bench import Bench, Call, Expectation, Side
from warpboard.document import Result
from warpboard.errors import InputError
from warpboard.units import RATE_UNITS

from .contest import Contest
from .driver import has_context
from .request import Request
from .rig import Rig
from .trial import Trial


def measure(request: Request, call: Call, expectation: Expectation | None, on: Side | None) -> dict[str, Any]:
    if not callable(call.run):
        raise InputError("measure takes a function, such as `lambda: a @ b`, and not its result")
    if unknown := call.work.keys() - RATE_UNITS.keys():
        raise InputError(f"measure has no option {min(unknown)!r}")
    rig = Rig(request)
    bench = Bench(rig, request.preset, {}, {})
    bench.expectation = expectation
    bench.prepare("default", lambda: call, on=on or ("gpu" if rig.card else "cpu"))
    (variant,) = bench.variants.values()
    trial = Trial(rig, bench, variant, lambda: None)
    # Without a card nothing waits for the device, and the time would be that of the launch alone.
    if not rig.card and on != "cpu" and (on == "gpu" or has_context()):
        raise InputError(f"cannot time GPU work: {rig.why_no_gpu}. `warpboard doctor` says what to install")
    ((_, fields),) = Contest(rig, [trial], lambda _: nullcontext()).results()
    result = Result(benchmark="measure", device=variant.on, **fields()).model_dump(exclude_none=True)
    result.setdefault("flags", {}).pop("unchecked", None)
    return result
