"""`warpboard run` as a person sees it: a progress bar, a table and an exit code."""

import signal
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from warpboard.delivery import Delivery
from warpboard.document import Source
from warpboard.errors import InputError
from warpboard.result_table import print_results

from .request import Request
from .supervisor import Supervisor

INTERRUPTED = 130
PIPED_WIDTH = 160


def _measure(supervisor: Supervisor, console: Console) -> None:
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:
        task = progress.add_task("", total=len(supervisor.steps))
        for index, _ in supervisor.measure():
            progress.update(task, completed=index, description=supervisor.steps[index])


def run(request: Request, source: Source | None, tags: dict[str, Any] | None, delivery: Delivery) -> int:
    console = Console(stderr=True, markup=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stopped: BaseException | None = None
    with Supervisor(request) as supervisor:
        if supervisor.why_no_gpu:
            console.print(f"No GPU ({supervisor.why_no_gpu}): measuring the CPU variants only.")
        try:
            _measure(supervisor, console)
        except (KeyboardInterrupt, InputError) as reason:
            stopped = reason
    if supervisor.results:
        document = supervisor.document(source, tags)
        print_results(document, console)
        delivery.deliver([document])
    if isinstance(stopped, InputError):
        raise stopped
    if stopped:
        console.print(f"Stopped early, with {len(supervisor.results)} results kept.")
        return INTERRUPTED
    if supervisor.variants_seen and (unknown := set(request.variants) - supervisor.variants_seen):
        raise InputError(
            f"no variant is named {min(unknown)!r}; known: {', '.join(sorted(supervisor.variants_seen))}"
        )
    if not supervisor.results:
        raise InputError("nothing was measured: none of the chosen variants runs on this machine")
    return int(any(result.status in ("wrong", "failed") for result in supervisor.results))
