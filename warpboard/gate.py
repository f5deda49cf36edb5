"""`--against`: judge a fresh run, measure the doubtful cases again, and decide."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .client import Client, ServerError
from .document import FAULTS, Result, Run
from .errors import InputError
from .params import Overrides, among_overrides
from .regression.measure import measure_of
from .regression.report import print_comparison, to_markdown
from .regression.sides import BRANCH_PREFIX

# With the first measurement that makes three, whose median no single bad process can move.
EXTRA_PROCESSES = 2

MeasureAgain = Callable[[list[Result]], Iterable[Result]]


class Narrowing(NamedTuple):
    """What a run was limited to. A case outside it is not missing."""

    benchmarks: Sequence[str]
    variants: Sequence[str]
    overrides: Overrides

    def admits(self, case: dict[str, Any]) -> bool:
        params = case["params"]
        applying = {
            names: choices for names, choices in self.overrides.items() if params.keys() >= set(names)
        }
        return (
            (not self.benchmarks or case["benchmark"] in self.benchmarks)
            and (not self.variants or case["variant"] in self.variants)
            and among_overrides(params, applying)
        )


def compare_on_server(
    client: Client, base: str, run: Run, repeats: dict[int, list[float]] | None = None, **query: Any
) -> dict[str, Any]:
    """Compare a run that the server need not have."""
    again = [{"position": position, "values": values} for position, values in (repeats or {}).items()]
    body = {"run": run.model_dump(mode="json", exclude_none=True), "repeats": again}
    return dict(client.request("POST", "/compare", params={"base": base, **query}, json=body).json())


def check_base(against: str | None, report: Path | None, server: str | None) -> None:
    """Refuse a mistyped base before anything is measured. A server that is away may be back by then."""
    if report and not against:
        raise InputError("--report needs --against")
    if against and not against.startswith(BRANCH_PREFIX):
        try:
            compare_on_server(Client(server), against, Run(format=1, id="empty", devices={}, results=[]))
        except ServerError as error:
            if not error.passing:
                raise


def gate(
    run: Run,
    against: str,
    measure_again: MeasureAgain,
    server: str | None = None,
    report: Path | None = None,
    narrowing: Narrowing | None = None,
) -> int:
    """Print the comparison of `run` with `against`, and return the exit code.

    `measure_again` measures at least the given results' cases in a fresh process.
    """
    client = Client(server)
    comparison = compare_on_server(client, against, run)
    doubtful = {
        case["position"]: run.results[case["position"]]
        for case in comparison["cases"]
        if case["judged"] and case["verdict"] in ("unsure", "slower")
    }
    if doubtful:
        print(f"Measuring {len(doubtful)} of {len(run.results)} cases again.", file=sys.stderr)
        positions = {(result.device, result.case): position for position, result in doubtful.items()}
        results, repeats = list(run.results), {position: list[float]() for position in doubtful}
        for _ in range(EXTRA_PROCESSES):
            for again in measure_again(list(doubtful.values())):
                if (position := positions.get((again.device, again.case))) is None:
                    continue
                steady = measure_of(again.model_dump()).steady
                if again.status in FAULTS:
                    results[position] = again
                elif steady and steady > 0 and again.conditions == doubtful[position].conditions:
                    repeats[position].append(steady)
        comparison = compare_on_server(client, against, run.model_copy(update={"results": results}), repeats)
    suites, admits = {result.suite for result in run.results}, (narrowing or Narrowing((), (), {})).admits
    comparison["missing"] = [
        case for case in comparison["missing"] if case["suite"] in suites and admits(case)
    ]
    print_comparison(comparison, stderr=True, with_same=False)
    if report:
        report.write_text(to_markdown(comparison), encoding="utf-8")
    return int(not comparison["passed"])
