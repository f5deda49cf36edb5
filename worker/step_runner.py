"""Runs one step, and sees that whatever goes wrong costs one result."""

import re
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from warpboard.bench import Bench, NoRoom, Side, Variant
from warpboard.document import Result
from warpboard.errors import InputError, Skip
from warpboard.limits import MAX_TEXT_LENGTH

from .catalog import Step
from .checks import WrongOutput
from .contest import Contest
from .events import Active, Declared, Event, Finished, result_key
from .rig import Rig
from .trial import Trial, plain

SETUP = "setup"
HEARTBEATS_PER_TIMEOUT = 20
_LIBRARY_FILE = re.compile(rf"^{re.escape(str(Path(__file__).parent))}/|/lib/python[\d.]+/|\.pyx$")


class ContextLost(BaseException):
    """CUDA has a sticky error, so only a new process can go on."""


def describe(error: BaseException) -> str:
    """With the last place in the suite's own code, rather than one deep in a library."""
    frames = traceback.extract_tb(error.__traceback__)
    own = (frame for frame in reversed(frames) if not _LIBRARY_FILE.search(frame.filename))
    frame = next(own, frames[-1])
    where = f"{frame.filename.rpartition('/')[2]}, line {frame.lineno}"
    return f"{type(error).__name__}: {error} ({where})"


def _lacks_memory(error: Exception) -> bool:
    return isinstance(error, NoRoom | MemoryError) or type(error).__name__ == "OutOfMemoryError"


class StepRunner:
    def __init__(self, rig: Rig, step: Step, done: Collection[object], emit: Callable[[Event], None]) -> None:
        self.rig, self.step, self.done, self.emit = rig, step, done, emit
        self.bench = Bench(rig, rig.request.preset, step.params, rig.request.overrides)
        self._stubs: dict[object, Result] = {}
        self._announced: tuple[Variant | None, float] = (None, 0.0)

    def run(self) -> None:
        variants = self._declare()
        if self.rig.request.dry_run:
            for variant in variants:
                self._finish(variant)
            return
        sides: tuple[Side, ...] = ("gpu", "cpu") if self.rig.gpu else ("cpu",)
        for side in sides:
            waiting = [variant for variant in variants if variant.on == side]
            while waiting := self._measure(waiting):
                self.rig.tidy(always=True)

    def _declare(self) -> list[Variant]:
        bench, benchmark, request = self.bench, self.step.benchmark, self.rig.request
        setup = Variant(SETUP, lambda: print, "gpu" if self.rig.gpu else "cpu")
        if result_key(self._stub(setup)) in self.done:
            return []
        with self._blame(setup):
            self._stubs.clear()  # The benchmark may rewrite its params before it skips or fails.
            benchmark.declare(bench, **self.step.params)
            inherited = {key for key, variant in bench.variants.items() if variant.name != benchmark.baseline}
            for extension in benchmark.extensions:
                extension(bench, **self.step.params)
            self.emit(Declared({variant.name for variant in bench.variants.values()}))
            left_out = inherited if benchmark.extensions else set()
            chosen = [
                variant
                for key, variant in bench.variants.items()
                if (variant.name in request.variants if request.variants else key not in left_out)
                and result_key(self._stub(variant)) not in self.done
                and (request.cases is None or self._stub(variant).case in request.cases)
            ]
            self.rig.synchronize()
            return chosen
        return []

    def _measure(self, variants: list[Variant]) -> list[Variant]:
        """Returns those that found no memory beside their rivals."""
        trials: list[Trial] = []
        crowded_out = []
        for variant in variants:
            with self._blame(variant):
                try:
                    trials.append(Trial(self.rig, self.bench, variant, partial(self._announce, variant)))
                except Exception as error:
                    if not (trials and _lacks_memory(error)):
                        raise
                    crowded_out.append(variant)
        for variant, fields in Contest(self.rig, trials, self._blame).results():
            with self._blame(variant):
                self._finish(variant, **fields())
        return crowded_out

    def _announce(self, variant: Variant) -> None:
        """Seldom, since waking the supervisor disturbs what is being timed."""
        last, when = self._announced
        now = time.monotonic()
        if variant is not last or now - when > self.rig.request.timeout / HEARTBEATS_PER_TIMEOUT:
            self.emit(Active(self._stub(variant)))
            self._announced = (variant, now)

    @contextmanager
    def _blame(self, variant: Variant) -> Iterator[None]:
        """Whatever goes wrong inside the block, a crash too, costs this variant's result alone."""
        self._announce(variant)
        try:
            yield
            return
        except InputError:
            raise
        except Skip as reason:
            self._finish(variant, status="skipped", message=str(reason))
        except WrongOutput as wrong:
            self._finish(variant, status="wrong", message=str(wrong), check=wrong.check)
        except (Exception, SystemExit) as error:
            self._finish(variant, status="failed", message=describe(error))
        try:
            self.rig.synchronize()
        except RuntimeError:
            raise ContextLost from None

    def _stub(self, variant: Variant) -> Result:
        """The variant's result before anything is measured."""
        if variant.key not in self._stubs:
            step, benchmark = self.step, self.step.benchmark
            own = {name: plain(value) for name, value in variant.params.items()}
            swept = {name: value for name, value in own.items() if name in benchmark.param_names}
            named = variant.name if variant.key in self.bench.variants else None
            self._stubs[variant.key] = Result(
                suite=benchmark.suite,
                benchmark=benchmark.name,
                variant=variant.name,
                params={name: plain(value) for name, value in self.bench.params.items()} | own,
                device="gpu0" if variant.on == "gpu" else "cpu",
                conditions=self.rig.conditions(variant.on),
                baseline=benchmark.baseline,
                lower_precision=variant.lower_precision or None,
                ceiling=variant.ceiling or (self.bench.declared_ceiling if variant.on == "gpu" else None),
                reproduce=self.rig.request.reproduce(step.target, benchmark.name, named, step.params | swept),
            )
        return self._stubs[variant.key]

    def _finish(self, variant: Variant, **fields: Any) -> None:
        if "message" in fields:
            fields["message"] = fields["message"].replace("\0", "")[:MAX_TEXT_LENGTH]
        self.emit(Finished(Result(**dict(self._stub(variant)) | fields)))
