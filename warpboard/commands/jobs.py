"""`warpboard job`."""

import sys
import time
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from .. import options

job = Typer(help="Ask workers to measure a suite.", no_args_is_help=True)
commands = Typer()
commands.add_typer(job, name="job")

POLL_SECONDS = 0.5
_COLUMNS = ("id", "suite", "preset", "target", "state", "worker", "run_id", "message")


@job.command()
def submit(
    suite: str,
    preset: options.Preset = "quick",
    benchmark: options.Benchmarks = None,
    variant: options.Variants = None,
    param: options.Overrides = None,
    device: Annotated[str | None, Option(help="A model, such as V100, or a worker. Default: any.")] = None,
    each_device: Annotated[bool, Option("--each-device", help="One job on each model.")] = False,
    wait: Annotated[bool, Option("--wait", help="Wait for the end; exit with 1 unless all is well.")] = False,
    server: options.Server = None,
) -> None:
    """Queue a job."""
    from ..client import Client
    from ..jobs import ENDED
    from ..listing import print_items

    client = Client(server)
    task = {"suite": suite, "preset": preset, "benchmarks": benchmark, "variants": variant, "params": param}
    target = {"device": device, "each_device": each_device}
    request = {name: value for name, value in (task | target).items() if value is not None}
    jobs = client.request("POST", "/jobs", json=request, patience=0).json()["items"]
    if wait:
        print(f"Waiting for job {', '.join(str(item['id']) for item in jobs)}.", file=sys.stderr)
    while wait and any(item["state"] not in ENDED for item in jobs):
        time.sleep(POLL_SECONDS)
        jobs = [client.get(f"/jobs/{item['id']}") for item in jobs]
    print_items(jobs, *_COLUMNS)
    for run_id in filter(None, (item["run_id"] for item in jobs)):
        print(f"Charts: {client.url}/runs/{run_id}", file=sys.stderr)
    raise Exit(int(wait and any(item["state"] != "done" or item["message"] for item in jobs)))


@job.command("list")
def list_jobs(server: options.Server = None) -> None:
    """List the newest jobs."""
    from ..client import Client
    from ..listing import print_items

    print_items(Client(server).get("/jobs")["items"], *_COLUMNS)


@job.command()
def cancel(job_id: Annotated[int, Argument(metavar="ID")], server: options.Server = None) -> None:
    """Cancel a queued or running job."""
    from ..client import Client

    Client(server).request("POST", f"/jobs/{job_id}/cancel")
