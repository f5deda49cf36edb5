"""Measures the variants of one step, in turns, so that heat favours none."""

import gc
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from warpboard.bench import Bench, Side, Variant
from warpboard.document import Result
from warpboard.errors import InputError, Skip
from warpboard.limits import MAX_TEXT_LENGTH

from .catalog import Step
from .checks import WrongOutput
from .events import Active, Declared, Event, Finished, result_key
from .rig import Rig
from .trial import Trial, plain

SETUP = "setup"


class ContextLost(BaseException):
    """CUDA has a sticky error, so only a new process can go on."""


def describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{frame.filename.rpartition('/')[2]}, line {frame.lineno}"
    return f"{type(error).__name__}: {error} ({where})"


class StepRunner:
    def __init__(self, rig: Rig, step: Step, done: Collection[object], emit: Callable[[Event], None]) -> None:
        self.rig, self.step, self.done, self.emit = rig, step, done, emit
        self.bench = Bench(rig, rig.request.preset, step.params, rig.request.overrides)
        self._stubs: dict[object, Result] = {}
        self._ended: set[object] = set()

    def run(self) -> None:
        variants = self._declare()
        sides: tuple[Side, ...] = ("gpu", "cpu")
        for side in sides:
            self._measure([variant for variant in variants if variant.on == side])

    def _declare(self) -> list[Variant]:
        bench, benchmark, request = self.bench, self.step.benchmark, self.rig.request
        setup = Variant(SETUP, lambda: print, "gpu" if self.rig.gpu else "cpu")
        if result_key(self._stub(setup)) in self.done:
            return []
        inherited: set[object] = set()
        with self._blame(setup):
            benchmark.declare(bench, **self.step.params)
            if benchmark.extensions:
                inherited = {
                    key for key, variant in bench.variants.items() if variant.name != benchmark.baseline
                }
            for extension in benchmark.extensions:
                extension(bench, **self.step.params)
        if setup.key in self._ended:
            return []
        self.emit(Declared({variant.name for variant in bench.variants.values()}))
        return [
            variant
            for key, variant in bench.variants.items()
            if (variant.name in request.variants if request.variants else key not in inherited)
            and (self.rig.gpu or variant.on == "cpu")
            and result_key(self._stub(variant)) not in self.done
            and (request.cases is None or self._stub(variant).case in request.cases)
        ]

    def _measure(self, variants: list[Variant]) -> None:
        trials = []
        for variant in variants:
            with self._blame(variant):
                trials.append(Trial(self.rig, self.bench, variant))
        with_wall = any(trial.synchronises for trial in trials)
        for trial in trials:
            trial.plan_series(with_wall)
        # Clocks of the device first; the slow host copies would let it cool between turns.
        for metric in ("time", "wall", "h2d", "d2h", "total"):
            self._take_turns([trial for trial in trials if metric in trial.series], metric)
        for trial in self._alive(trials):
            with self._blame(trial.variant):
                self._finish(trial.variant, **trial.result_fields(with_wall))

    def _take_turns(self, trials: list[Trial], metric: str) -> None:
        for trial in self._alive(trials):
            with self._blame(trial.variant), trial.on_stream():
                trial.series[metric].warm_up(trial.seconds_per_call)
        while waiting := [trial for trial in self._alive(trials) if not trial.series[metric].stop_reason]:
            for trial in waiting:
                with self._blame(trial.variant), trial.on_stream():
                    trial.series[metric].take_turn()
            trials = trials[::-1]

    def _alive(self, trials: list[Trial]) -> list[Trial]:
        return [trial for trial in trials if trial.variant.key not in self._ended]

    @contextmanager
    def _blame(self, variant: Variant) -> Iterator[None]:
        """Whatever goes wrong inside the block, a crash too, costs this variant's result alone."""
        self.emit(Active(self._stub(variant)))
        try:
            yield
            self.rig.synchronize()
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
                reproduce=self.rig.request.reproduce(
                    step.target, benchmark.name, variant.name, step.params | own
                ),
            )
        return self._stubs[variant.key]

    def _finish(self, variant: Variant, **fields: Any) -> None:
        if "message" in fields:
            fields["message"] = fields["message"].replace("\0", "")[:MAX_TEXT_LENGTH]
        self.emit(Finished(Result(**dict(self._stub(variant)) | fields)))
        self._ended.add(variant.key)


def run_step(rig: Rig, step: Step, done: Collection[object], emit: Callable[[Event], None]) -> None:
    StepRunner(rig, step, done, emit).run()
    if rig.card:
        gc.collect()
        rig.card.release_memory()
