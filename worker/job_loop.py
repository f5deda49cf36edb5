"""`warpboard worker`: a process for each GPU, which takes one job after another."""

import hashlib
import itertools
import logging
import math
import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from warpboard import logs, spool
from warpboard.client import Client, ServerError
from warpboard.document import Device
from warpboard.errors import InputError
from warpboard.jobs import Announcement

from .catalog import installed_suites
from .job import Job, show_life
from .request import Request
from .signals import when_orphaned
from .supervisor import Supervisor

POLL_SECONDS = 1.0


def _devices(request: Request, chosen: list[int] | None) -> dict[int, Device]:
    """The GPUs by number, or the CPU where there are none."""
    found: dict[int, Device] = {}
    for gpu in chosen or itertools.count():
        try:
            with Supervisor(replace(request, gpu=gpu)) as probe:
                if probe.why_no_gpu:
                    if chosen:
                        raise InputError(f"--gpu {gpu}: {probe.why_no_gpu}")
                    logs.event("no GPU; measuring CPU variants only", reason=probe.why_no_gpu)
                    return {0: probe.devices["cpu"]}
                found[gpu] = probe.devices["gpu0"]
        except InputError:
            if chosen or not found:
                raise
            break
    return found


def _worker_name(machine: str | None, gpu: int, device: Device) -> str:
    """By the card's UUID where there is one, as CUDA_VISIBLE_DEVICES can make any card number 0.

    The server knows a worker without a GPU by the ending `/cpu`.
    """
    card = device.machine[:12] if device.machine and device.machine.startswith("GPU-") else f"gpu{gpu}"
    return f"{machine or socket.gethostname()}/{card if device.kind == 'gpu' else 'cpu'}"


def _send_spooled(client: Client, folder: str) -> None:
    for path in spool.waiting(spool.folder() / folder):
        try:
            spool.send(client, path, patience=math.inf)
        except spool.RefusedRun as error:
            logs.event("run refused", logging.WARNING, reason=str(error))


def _announce(client: Client, announcement: Announcement) -> int:
    answer = client.request("POST", "/workers", json=announcement.model_dump(), patience=math.inf)
    return int(answer.json()["id"])


def _claim(client: Client, worker_id: int, announcement: Announcement) -> Any:
    try:
        return client.request("POST", f"/workers/{worker_id}/claim", patience=math.inf).json()["job"]
    except ServerError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
    # The server's database was restored from an archive that lacks this worker.
    _announce(client, announcement)
    return None


def _take_jobs(server: str | None, request: Request, announcement: Announcement) -> None:
    client = Client(server)
    # A folder for each server, so that no run goes to another.
    folder = f"jobs-{hashlib.sha256(client.url.encode()).hexdigest()[:12]}"
    logs.event("connecting", server=client.url, worker=announcement.name, device=announcement.device.name)
    worker_id = _announce(client, announcement)
    logs.event("ready", worker=announcement.name, suites=announcement.suites)
    while True:
        _send_spooled(client, folder)
        if not (claimed := _claim(client, worker_id, announcement)):
            show_life()
            time.sleep(POLL_SECONDS)
            continue
        job = Job(client, claimed, announcement.lease_seconds)
        with job.heartbeats():
            if run := job.measure(request):
                spool.keep(run, f"{folder}/{spool.job_file_name(job.id, job.lease)}")
                _send_spooled(client, folder)


def _slot_main(server: str | None, request: Request, announcement: Announcement) -> None:
    logs.configure(verbose=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    when_orphaned(lambda: os.kill(os.getpid(), signal.SIGTERM))
    try:
        with suppress(KeyboardInterrupt):
            _take_jobs(server, request, announcement)
    except ServerError as error:
        logs.event("stopped", logging.ERROR, reason=str(error))
        sys.exit(2)


def serve_jobs(server: str | None, gpus: list[int] | None, machine: str | None, lease_seconds: float) -> None:
    """Until a signal, or until one GPU's process ends."""
    logs.configure(verbose=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server, request, slots = Client(server).url, Request(machine=machine), []
    try:
        for gpu, device in _devices(request, gpus).items():
            name = _worker_name(machine, gpu, device)
            announcement = Announcement(
                name=name, device=device, suites=installed_suites(), lease_seconds=lease_seconds
            )
            arguments = (server, replace(request, gpu=gpu), announcement)
            slots.append(multiprocessing.get_context("spawn").Process(target=_slot_main, args=arguments))
            slots[-1].start()
        multiprocessing.connection.wait([slot.sentinel for slot in slots])
        raise InputError("the worker stopped; its log has the reason")
    except KeyboardInterrupt:
        logs.event("stopping")
    finally:
        for slot in slots:
            slot.terminate()
            slot.join()
