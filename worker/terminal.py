"""`warpboard run` as a person sees it: a progress bar, a table and an exit code."""

import signal
from contextlib import closing
from dataclasses import replace
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column

from warpboard.bench import refuse_unknown
from warpboard.delivery import Delivery
from warpboard.document import FAULTS, Run
from warpboard.errors import InputError
from warpboard.listing import plain_console
from warpboard.result_table import print_results

from .request import Order, Request
from .resumable import ResumableRun
from .signals import on_stop_signals
from .slurm import measure_on_slurm
from .supervisor import Supervisor, measure_again

SIGNAL_EXIT_BASE = 128


def _exit_code(run: Run, order: Order) -> int:
    if order.against:
        from warpboard.gate import Narrowing, gate

        request = order.request
        narrowing = Narrowing(request.benchmarks, request.variants, request.overrides)
        # It may measure again, with the clocks locked.
        with on_stop_signals(signal.default_int_handler):
            return gate(
                run, order.against, partial(measure_again, request), order.server, order.report, narrowing
            )
    return int(any(result.status in FAULTS for result in run.results))


def dry_run(request: Request) -> int:
    with Supervisor(replace(request, dry_run=True)) as supervisor:
        for _, result in supervisor.measure():
            if result:
                without_gpu = supervisor.why_no_gpu and result.device != "cpu"
                problem = f"{result.status}: {result.message}" if result.message else without_gpu and "no GPU"
                print(f"{result.label}  ({problem})" if problem else result.label)
    refuse_unknown("variant", request.variants, supervisor.variants_seen)
    return int(any(result.status == "failed" for result in supervisor.results))


def _progress_bar(console: Console) -> Progress:
    return Progress(
        BarColumn(bar_width=20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False, table_column=Column(ratio=1, no_wrap=True)),
        console=console,
        disable=not console.is_terminal,
        expand=True,
        refresh_per_second=4,
        transient=True,
    )


def _measure(local: ResumableRun, console: Console) -> None:
    supervisor = local.supervisor
    with _progress_bar(console) as bar, closing(local.measure()) as steps:
        task = bar.add_task("starting", total=None)
        for index in steps:
            bar.update(
                task, total=len(supervisor.steps), completed=index, description=supervisor.steps[index]
            )
    if supervisor.why_no_gpu:
        console.print(f"No GPU ({supervisor.why_no_gpu}): CPU variants only. See `warpboard doctor`.")
    elif timers := {r.conditions.timer for r in supervisor.results if r.conditions and r.device != "cpu"}:
        names, cache = " and ".join(sorted(map(str, timers))), supervisor.request.cache
        console.print(f"{supervisor.devices['gpu0'].name}, timed by {names}, with a {cache} L2\n")


def run(order: Order, resume: bool, show_commands: bool) -> int:
    console, local = plain_console(stderr=True), ResumableRun(order, resume)
    supervisor, order = local.supervisor, local.order
    refusal: InputError | None = None
    try:
        _measure(local, console)
    except InputError as error:
        if not supervisor.results:
            raise
        refusal = error
    document = supervisor.document(order.source, order.tags)
    if document.results:
        try:
            print_results(document, console, show_commands)
        finally:  # Whoever read the table may have left, as `head` does.
            local.deliver(document)
    if refusal:
        raise refusal
    if local.stopped_by:
        if document.results:
            console.print(f"Stopped with {len(document.results)} results kept. Go on: warpboard run --resume")
        return SIGNAL_EXIT_BASE + local.stopped_by
    if supervisor.variants_seen and not resume:
        refuse_unknown("variant", order.request.variants, supervisor.variants_seen)
    supervisor.refuse_empty()
    return _exit_code(document, order)


def run_on_slurm(order: Order, shards: int, sbatch: list[str], show_commands: bool) -> int:
    delivery = Delivery(order.out, order.server)
    document, complete = measure_on_slurm(order, shards, sbatch)
    print_results(document, plain_console(stderr=True), show_commands)
    delivery.deliver([document])
    return _exit_code(document, order) if complete else 1
