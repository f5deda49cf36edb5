"""A run on this machine that a signal or a crash interrupts without loss."""

from collections.abc import Generator
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

from warpboard.client import Client, ServerError
from warpboard.delivery import Delivery
from warpboard.document import Run
from warpboard.errors import InputError
from warpboard.source import find_source

from .journal import Entry, Header, Journal
from .request import Order, Request
from .signals import on_stop_signals
from .supervisor import Supervisor


def _commit() -> str | None:
    source = find_source()
    return source.commit if source else None


def _resumed(saved: Order, given: Order) -> Order:
    """The saved order, with the timeout, tags and destinations of the new one where it gives any."""
    changes = {name: value for name in ("tags", "against", "report") if (value := getattr(given, name))}
    if given.out or given.server:
        changes |= {"out": given.out, "server": given.server}
    if given.request.timeout != Request.timeout:
        changes["request"] = replace(saved.request, timeout=given.request.timeout)
    if saved.source and given.source and given.source.dirty and not saved.source.dirty:
        changes["source"] = saved.source.model_copy(update={"dirty": True})
    return saved.model_copy(update=changes)


class ResumableRun:
    def __init__(self, order: Order, resume: bool) -> None:
        self._journal = Journal.resume(order.request) if resume else None
        self.order = _resumed(self._journal.header.order, order) if self._journal else order
        self.supervisor = Supervisor(self.order.request)
        #: The signal that ended it early.
        self.stopped_by: int | None = None
        self._delivery = Delivery(self.order.out, self.order.server)
        if self.order.against:
            Client(self.order.server)  # Without a server, say so before measuring.
        #: The ids of earlier parts that were submitted, and how many results had been by then.
        self._parts: dict[str, int] = {}

    def _stop(self, number: int, _: Any) -> None:
        self.stopped_by = number
        self.supervisor.abort()

    def _take_up(self, journal: Journal) -> range:
        """Restore the results, and return the steps that are finished."""
        header, supervisor, reached = journal.header, self.supervisor, 0
        if header.commit != _commit():
            raise InputError(f"--resume: the run began at commit {header.commit}; check that out again")
        before, now = ([(d.name, d.machine) for d in side.devices.values()] for side in (header, supervisor))
        if before != now:
            raise InputError(f"--resume: the run began on other hardware ({', '.join(map(str, before[0]))})")
        supervisor.started_at = header.started_at
        for entry in journal.read():
            if entry.result:
                supervisor.results.append(entry.result)
            elif entry.submitted:
                self._parts[entry.submitted] = len(supervisor.results)
            reached = entry.step or reached
        return range(reached if header.steps == supervisor.steps else 0)

    def measure(self) -> Generator[int, None, None]:
        """Yields the index of each step as it starts."""
        with on_stop_signals(self._stop), self.supervisor as supervisor:
            if supervisor.aborted:
                return
            finished = self._take_up(self._journal) if self._journal else ()
            journal = self._journal = self._journal or Journal.start(
                Header(
                    order=self.order,
                    folder=Path.cwd(),
                    commit=_commit(),
                    started_at=supervisor.started_at,
                    devices=supervisor.devices,
                    steps=supervisor.steps,
                )
            )
            try:
                for index, result in supervisor.measure(skip=finished):
                    journal.add(Entry(result=result) if result else Entry(step=index))
                    if not result:
                        yield index
            finally:
                if not supervisor.results:
                    journal.discard()

    def _unsubmitted(self, run: Run) -> Run:
        """The whole run replaces its earlier parts on the server. A part that must stay is left out of it."""
        kept = 0
        for part, count in reversed(self._parts.items()):
            try:
                Client(self.order.server).request("DELETE", f"/runs/{part}")
            except ServerError as error:
                if error.status != HTTPStatus.GONE:
                    kept = count
                    break
        return run.model_copy(update={"results": run.results[kept:]})

    def deliver(self, run: Run) -> None:
        assert self._journal
        submitting = self.order.out is None
        part = self._unsubmitted(run) if submitting else run
        refusal = None
        try:
            if part.results:
                self._delivery.deliver([part])
        except ServerError as error:  # The spool has the run by now.
            refusal = error
        if not self.stopped_by:
            self._journal.discard()
        elif submitting:
            self._journal.add(Entry(submitted=run.id))
        if refusal:
            raise refusal
