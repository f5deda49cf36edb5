"""Runs a request in a child process, and replaces the child whenever a variant brings it down."""

import multiprocessing
import signal
import socket
import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime, timezone
from multiprocessing.connection import Connection
from typing import Any

from warpboard.bench import refuse_unknown
from warpboard.document import Device, Result, Run, Source
from warpboard.errors import InputError

from . import clocks
from .ceilings import Ceilings
from .events import Active, Declared, Event, Finished, Ready, Refused, Restart, StepEnded, result_key
from .request import Request

LEAST_START_SECONDS = 300
SECONDS_BETWEEN_LOOKS = 0.2


class _ChildLost(Exception):
    pass


def _child_main(pipe: Connection, request: Request) -> None:
    from .child import main

    main(pipe, request)


class _Child:
    def __init__(self, request: Request) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_child_main, args=(theirs, request))
        self.process.start()
        theirs.close()
        self.steps_started = self._results_told = 0

    def start_step(self, index: int, results: list[Result]) -> None:
        """It skips the cases of `results`, a list that only grows."""
        with suppress(ConnectionError):  # `receive` will say how it died.
            self._pipe.send((index, [result_key(result) for result in results[self._results_told :]]))
        self._results_told = len(results)
        self.steps_started += 1

    def _ending(self) -> _ChildLost:
        self.process.join()
        code = self.process.exitcode or 0
        ending = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        hint = ", as when the host runs out of memory" if code == -signal.SIGKILL else ""
        return _ChildLost(f"its process {ending}{hint}")

    def receive(self, timeout: float) -> Event:
        deadline = time.monotonic() + timeout
        try:
            # A process that it forked may keep the pipe open after its death.
            while not self._pipe.poll(min(timeout, SECONDS_BETWEEN_LOOKS)):
                if not self.process.is_alive() and not self._pipe.poll():
                    raise self._ending()
                if time.monotonic() > deadline:
                    raise _ChildLost(f"no answer in {timeout:g} s: it hung, or needs a longer --timeout")
            event: Event = self._pipe.recv()
        except (EOFError, OSError):
            raise self._ending() from None
        if isinstance(event, Refused):
            raise InputError(event.reason)
        return event

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()


class Supervisor:
    """Use as a context manager: `steps` is known on entry, and `measure` does the work."""

    def __init__(self, request: Request) -> None:
        self.request = request
        #: Cases that are here before `measure` starts are not measured again.
        self.results: list[Result] = []
        self.devices: dict[str, Device] = {}
        self.environment: dict[str, Any] = {}
        self.steps: list[str] = []
        self.why_no_gpu: str | None = None
        self.variants_seen: set[str] = set()
        self.started_at = datetime.now(timezone.utc)
        self.aborted = False
        self._id = str(uuid.uuid4())
        self._child: _Child | None = None
        self._pci_bus_id: str | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> "Supervisor":
        with ExitStack() as cleanup:
            cleanup.callback(self._stop_child)
            if self._live_child() and not self.request.dry_run:
                cleanup.enter_context(clocks.locked(self.request, self._pci_bus_id))
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def abort(self) -> None:
        """Make `measure` end soon, blaming no variant. Safe from another thread or a signal handler."""
        self.aborted = True
        if child := self._child:
            child.process.kill()

    def _live_child(self) -> _Child | None:
        """None once aborted."""
        if not self._child and not self.aborted:
            self._child = _Child(self.request)
            try:
                ready = self._child.receive(max(self.request.timeout, LEAST_START_SECONDS))
            except _ChildLost as lost:
                if self.aborted:
                    return None
                raise InputError(f"could not load the suites: {lost}") from None
            assert isinstance(ready, Ready)
            self.devices, self.steps, self.why_no_gpu = ready.devices, ready.steps, ready.why_no_gpu
            self.environment |= ready.environment
            self._pci_bus_id = ready.pci_bus_id
        return None if self.aborted else self._child

    def _stop_child(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None

    def measure(self, skip: Collection[int] = ()) -> Iterator[tuple[int, Result | None]]:
        """Yield a step's index as it starts, and with each result as it finishes."""
        gpu = self.devices.get("gpu0")
        ceilings = Ceilings(gpu, self.request) if gpu else None
        seen = {result_key(result) for result in self.results}
        for index in range(len(self.steps)):
            if self.aborted or index in skip:
                continue
            yield index, None
            for result in self._measure_step(index):
                # A process may die just after it has reported the variant that it was busy with.
                if result_key(result) not in seen:
                    seen.add(result_key(result))
                    self.results.append(ceilings.review(result) if ceilings else result)
                    yield index, self.results[-1]

    def _measure_step(self, index: int) -> Iterator[Result]:
        """Start over in a new process for as long as each one brings a result."""
        results_before = -1
        while len(self.results) > results_before and (child := self._live_child()):
            results_before, inherited = len(self.results), child.steps_started > 0
            child.start_step(index, self.results)
            suspect: Result | None = None
            try:
                while not isinstance(event := child.receive(self.request.timeout), Restart):
                    if isinstance(event, StepEnded):
                        self.environment |= event.environment
                        return
                    if isinstance(event, Declared):
                        self.variants_seen |= event.variants
                    elif isinstance(event, Active):
                        suspect = event.stub
                    elif isinstance(event, Finished):
                        yield event.result
            except _ChildLost as lost:
                self._stop_child()
                if suspect and not self.aborted:
                    yield suspect.model_copy(update={"status": "failed", "message": str(lost)})
                elif inherited:  # It may have died of an earlier step.
                    results_before = -1
            self._stop_child()

    def refuse_empty(self) -> None:
        """After `measure`: raise with the reason if it gave no result."""
        if self.results:
            return
        refuse_unknown("variant", self.request.variants, self.variants_seen)
        names = ", ".join(sorted(self.request.variants or self.variants_seen))
        if names and self.why_no_gpu:
            raise InputError(
                f'nothing was measured: there is no GPU, and no variant has on="cpu" among {names}'
            )
        raise InputError("nothing was measured: the chosen benchmarks declare no variant to run here")

    def document(self, source: Source | None, tags: dict[str, Any] | None) -> Run:
        used = {result.device for result in self.results}
        return Run(
            format=1,
            id=self._id,
            started_at=self.started_at,
            host=socket.gethostname(),
            devices={label: device for label, device in self.devices.items() if label in used},
            source=source,
            environment=self.environment,
            tags=tags,
            results=self.results,
        )


def measure_again(request: Request, results: Iterable[Result]) -> list[Result]:
    """The same cases, from a fresh process."""
    cases = frozenset(result.case for result in results)
    with Supervisor(replace(request, cases=cases)) as supervisor:
        return [result for _, result in supervisor.measure() if result]
