"""One job on a worker: measured while heartbeats keep its lease."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from warpboard import home, logs
from warpboard.client import Client, ServerError
from warpboard.document import Run
from warpboard.errors import InputError
from warpboard.jobs import LEASE_HEADER, Failure, Progress, Task
from warpboard.limits import MAX_TEXT_LENGTH
from warpboard.params import parse_overrides
from warpboard.source import find_source

from .catalog import installed_suites
from .request import Request
from .supervisor import Supervisor

LONGEST_BEAT_SECONDS = 1.0


def show_life() -> None:
    """For a container's health check: the file's time is that of the last answer from the server."""
    (home.data_folder() / "worker-alive").touch()


class Job:
    def __init__(self, client: Client, claimed: dict[str, Any], lease_seconds: float) -> None:
        self.id, self.lease = int(claimed["id"]), str(claimed["lease"])
        self._task = Task.model_validate(claimed["task"])
        self._client, self._beat_seconds = client, min(LONGEST_BEAT_SECONDS, lease_seconds / 4)
        self._progress = Progress()
        self._lost = threading.Event()
        self._supervisor: Supervisor | None = None

    def _tell(self, route: str, message: Progress | Failure, **options: Any) -> None:
        headers = {LEASE_HEADER: self.lease}
        self._client.request(
            "POST", f"/jobs/{self.id}/{route}", json=message.model_dump(), headers=headers, **options
        )

    def _beat(self, ended: threading.Event) -> None:
        while not ended.wait(self._beat_seconds):
            try:
                self._tell("heartbeat", self._progress, patience=0)
                show_life()
            except ServerError as error:
                if not error.passing:
                    self._lost.set()
                    if supervisor := self._supervisor:
                        supervisor.abort()

    @contextmanager
    def heartbeats(self) -> Iterator[None]:
        ended = threading.Event()
        threading.Thread(target=self._beat, args=(ended,), daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def measure(self, template: Request) -> Run | None:
        """The job's run, or None if it failed, was cancelled or went to another worker."""
        logs.event("job started", job=self.id, suite=self._task.suite)
        try:
            run = self._measure(template)
        except InputError as error:
            self._give_up(Failure(message=str(error)[:MAX_TEXT_LENGTH]))
            return None
        except KeyboardInterrupt:
            self._give_up(Failure(message="its worker was stopped", retry=True))
            raise
        logs.event("job measured" if run else "job taken away", job=self.id)
        return run

    def _give_up(self, failure: Failure) -> None:
        logs.event("job failed", logging.WARNING, job=self.id, reason=failure.message)
        with suppress(ServerError):  # The lease then runs out by itself.
            self._tell("failure", failure)

    def _measure(self, template: Request) -> Run | None:
        task = self._task
        # Whatever the server says: a name that ends in .py would run a file.
        if task.suite not in installed_suites():
            raise InputError(f"no suite named {task.suite!r} is installed on this worker")
        request = replace(
            template,
            targets=(task.suite,),
            preset=task.preset,
            benchmarks=tuple(task.benchmarks),
            variants=tuple(task.variants),
            overrides=parse_overrides(task.params),
        )
        with Supervisor(request) as self._supervisor:
            steps = self._supervisor.steps
            for index, _ in self._supervisor.measure():
                self._progress = Progress(done=index, total=len(steps), step=steps[index][:MAX_TEXT_LENGTH])
                if self._lost.is_set():  # Lost before there was a process to abort.
                    break
        if self._lost.is_set():
            return None
        self._supervisor.refuse_empty()
        return self._supervisor.document(find_source(), {"job": self.id})
