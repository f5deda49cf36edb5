"""Runs a request in a child process, and replaces the child whenever a variant brings it down."""

import multiprocessing
import signal
import socket
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timezone
from multiprocessing.connection import Connection
from typing import Any

from warpboard.document import Device, Result, Run, Source
from warpboard.errors import InputError

from .events import Active, Declared, Event, Finished, Ready, Refused, Restart, StepEnded, result_key
from .request import Request

LEAST_START_SECONDS = 300


class _ChildLost(Exception):
    pass


def _child_main(pipe: Connection, request: Request) -> None:
    from .child import main

    main(pipe, request)


class _Child:
    def __init__(self, request: Request) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_child_main, args=(theirs, request))
        self._process.start()
        theirs.close()

    def receive(self, timeout: float) -> Event:
        try:
            if not self.pipe.poll(timeout):
                raise _ChildLost(f"no answer in {timeout:g} s: it hung, or needs a longer --timeout")
            event: Event = self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            code = self._process.exitcode or 0
            ending = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
            raise _ChildLost(f"its process {ending}") from None
        if isinstance(event, Refused):
            raise InputError(event.reason)
        return event

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class Supervisor:
    """Use as a context manager: `steps` is known on entry, and `measure` does the work."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.results: list[Result] = []
        self.devices: dict[str, Device] = {}
        self.environment: dict[str, Any] = {}
        self.steps: list[str] = []
        self.why_no_gpu: str | None = None
        self.variants_seen: set[str] = set()
        self._id, self._started_at = str(uuid.uuid4()), datetime.now(timezone.utc)
        self._child: _Child | None = None

    def __enter__(self) -> "Supervisor":
        try:
            self._live_child()
        except BaseException:
            self._stop_child()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_child()

    def _live_child(self) -> _Child:
        if not self._child:
            self._child = _Child(self.request)
            try:
                ready = self._child.receive(max(self.request.timeout, LEAST_START_SECONDS))
            except _ChildLost as lost:
                raise InputError(f"could not load the suites: {lost}") from None
            assert isinstance(ready, Ready)
            self.devices, self.steps, self.why_no_gpu = ready.devices, ready.steps, ready.why_no_gpu
            self.environment |= ready.environment
        return self._child

    def _stop_child(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None

    def measure(self) -> Iterator[tuple[int, Result | None]]:
        """Yield a step's index as it starts, and with each result as it finishes."""
        seen: set[object] = set()
        for index in range(len(self.steps)):
            yield index, None
            for result in self._measure_step(index):
                # Two targets may share a case, such as an extended benchmark's baseline.
                if result_key(result) not in seen:
                    seen.add(result_key(result))
                    self.results.append(result)
                    yield index, result

    def _measure_step(self, index: int) -> Iterator[Result]:
        done: set[object] = set()
        while True:
            child = self._live_child()
            child.pipe.send((index, done))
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
                        done.add(result_key(event.result))
                        yield event.result
            except _ChildLost as lost:
                self._stop_child()
                if suspect is None or result_key(suspect) in done:
                    return
                done.add(result_key(suspect))
                yield suspect.model_copy(update={"status": "failed", "message": str(lost)})
            self._stop_child()

    def document(self, source: Source | None, tags: dict[str, Any] | None) -> Run:
        used = {result.device for result in self.results}
        return Run(
            format=1,
            id=self._id,
            started_at=self._started_at,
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
