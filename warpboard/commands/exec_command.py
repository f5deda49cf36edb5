"""`warpboard exec`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from .. import import_arguments as reading
from .. import options
from ..parts import load
from ..regression.options import Against, Report

commands = Typer()


@commands.command("exec", context_settings={"allow_interspersed_args": False})
def exec_command(
    command: Annotated[list[str], Argument(metavar="-- COMMAND...")],
    results: Annotated[
        Path | None,
        Option(metavar="FILE", help="Import this file, which the command writes, not its output."),
    ] = None,
    gpu: Annotated[int, Option(min=0, help="The card that the command uses.")] = 0,
    cpu: Annotated[bool, Option("--cpu", help="The command measures the CPU.")] = False,
    suite: reading.Suite = None,
    benchmark: reading.Benchmark = None,
    param: reading.Params = None,
    rules: reading.Rules = None,
    unit: reading.Unit = None,
    column: reading.Columns = None,
    decimal: reading.Decimal = None,
    machine: options.Machine = None,
    commit: options.Commit = None,
    branch: options.Branch = None,
    tag: options.Tags = None,
    against: Against = None,
    report: Report = None,
    out: options.Out = None,
    server: options.Server = None,
) -> None:
    """Run a benchmark program and import its output, with this machine's device, commit and telemetry."""
    from ..delivery import Delivery
    from ..document import FAULTS
    from ..execution import Execution
    from ..gate import check_base, gate
    from ..regression.documents import join_runs
    from ..source import find_source
    from ..spool import Original

    check_base(against, report, server)
    chosen = reading.import_options(
        rules,
        suite=suite,
        benchmark=benchmark,
        param=param,
        unit=unit,
        column=column,
        decimal=decimal,
        tag=tag,
    )
    delivery, facts = Delivery(out, server), load("worker.facts")
    survey = facts.describe(None, None, machine) if cpu else facts.survey(gpu, machine)
    execution = Execution(command, chosen, results, gpu, survey, find_source(commit, branch))
    outcome = execution.run()
    for note in outcome.output.notes:
        print(f"note: {note}", file=sys.stderr)
    delivery.deliver(outcome.runs, Original(outcome.output.name, outcome.output.data))
    failed = sum(result.status in FAULTS for run in outcome.runs for result in run.results)
    if failed or outcome.exit_code:
        print(f"{command[0]} exited with {outcome.exit_code}; {failed} results failed", file=sys.stderr)
    regressed = against and gate(
        join_runs(outcome.runs), against, lambda _: join_runs(execution.run().runs).results, server, report
    )
    raise Exit(int(bool(failed or outcome.exit_code or regressed)))
