"""`warpboard doctor`: tries each thing that measuring needs, and names the cure for what fails."""

import re
import shutil
from collections.abc import Iterator
from http import HTTPStatus
from importlib.metadata import distributions
from typing import Literal, NamedTuple

from warpboard.client import Client, ServerError
from warpboard.errors import InputError

from . import facts, jetson
from .cuda_extra import cuda_extra
from .request import Request
from .rig import Rig
from .timers import CuptiTimer


class Finding(NamedTuple):
    #: A `note` limits what can be done; with a `problem`, a GPU that is there cannot be measured.
    verdict: Literal["ok", "note", "problem"]
    subject: str
    state: str
    cure: str = ""


def _install(extra: str) -> str:
    """From a clone: the name `warpboard` on PyPI is not this project's."""
    return f"pip install '.[{extra}]'"


def cupy_wheel(installed: list[str], extra: str) -> Finding:
    """`extra` is the one that suits this GPU and driver."""
    if not installed:
        return Finding("problem", "CuPy", "not installed", _install(extra))
    names = " ".join(installed)
    if len(installed) > 1 or (extra == "cuda12" and installed == ["cupy-cuda13x"]):
        state = "more than one is installed" if len(installed) > 1 else "this GPU or driver needs CUDA 12"
        return Finding("problem", "CuPy", f"{names}: {state}", f"pip uninstall {names} && {_install(extra)}")
    return Finding("ok", "CuPy", names)


def _measuring(extra: str) -> Iterator[Finding]:
    try:
        rig = Rig(Request(timer="wall"))
        if not rig.card:
            raise RuntimeError(rig.why_no_gpu)
    except Exception as error:
        yield Finding("problem", "Kernels", f"cannot compile and launch: {error}", _install(extra))
        return
    yield Finding("ok", "Kernels", f"compiled by NVRTC {rig.card.versions()['nvrtc']} and launched")
    try:
        CuptiTimer(rig.card, cold=False)
        yield Finding("ok", "Timer", "CUPTI")
    except Exception as error:
        cure = _install("cuda13") if extra == "cuda13" and isinstance(error, ImportError) else ""
        yield Finding("note", "Timer", f"gated events, which read about 2 µs more: no CUPTI ({error})", cure)
    if not rig.card.all_streams:
        state = "work on other streams is timed by the wall clock"
        yield Finding("note", "Streams", state, "give stream=, or install driver 555 or later")


def _telemetry(found: facts.Survey) -> Finding:
    if not found.sensors:
        return Finding("note", "Telemetry", "NVML is missing", "in a container, add the `utility` capability")
    if others := found.sensors.processes():
        return Finding("note", "Telemetry", f"processes on the card: {others}", "stop them before measuring")
    return Finding("ok", "Telemetry", "sysfs" if jetson.is_jetson() else "NVML")


def _gpu() -> Iterator[Finding]:
    found = facts.survey()
    if not (gpu := found.devices.get("gpu0")):
        cure = "install NVIDIA's driver; in Docker, add --gpus all"
        if shutil.which("nvidia-smi"):
            cure = "check nvidia-smi and CUDA_VISIBLE_DEVICES"
        yield Finding("note", "GPU", "none found, so only CPU variants run", f"{cure}; then run this again")
        return
    yield Finding("ok", "GPU", f"{gpu.name}, driver {found.environment.get('driver') or 'unknown'}")
    yield _telemetry(found)
    extra = cuda_extra() or "cuda12"
    names = {(package.metadata["Name"] or "").lower().replace("_", "-") for package in distributions()}
    wheel = cupy_wheel(sorted(name for name in names if re.fullmatch(r"cupy(-cuda\w+)?", name)), extra)
    yield wheel
    if wheel.verdict == "ok":
        yield from _measuring(extra)


def _server(server: str | None) -> Finding:
    try:
        client = Client(server)
        client.get("/runs", limit=1)
    except InputError as error:
        refused = isinstance(error, ServerError) and error.status == HTTPStatus.UNAUTHORIZED
        cure = (
            "set WARPBOARD_TOKEN to one from its Tokens page"
            if refused
            else "`warpboard run --out FILE` needs none"
        )
        return Finding("note", "Server", str(error), cure)
    return Finding("ok", "Server", client.url)


def examine(server: str | None) -> int:
    findings = [*_gpu(), _server(server)]
    for verdict, subject, state, cure in findings:
        print(f"{verdict:<9}{subject:<11}{state}" + (f"\n{'':<20}-> {cure}" if cure else ""))
    return int(any(finding.verdict == "problem" for finding in findings))
