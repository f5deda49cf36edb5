"""The winners as rules that a library could ship."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from warpboard.params import format_params

from ..tabular import Column, Row, Table
from .axes import Axis
from .params import grouped, without
from .point import CaseParams, Point
from .ranking import Contest


def _lead_of(variant: str, contest: Contest) -> float | None:
    """How long the best other variant takes, as a multiple of this one's time."""
    seconds = {point.variant: time for time, point in contest.ranked}
    own = seconds.pop(variant)
    return min(seconds.values()) / own if seconds else None


def _spans(sweep: Sequence[Contest | None]) -> list[tuple[list[Contest], list[tuple[str, str]]]]:
    """Neighbouring sizes share a rule while one variant and setting wins or ties at all of them.

    None is a size at which nothing worked, which no rule may cover.
    """
    spans: list[tuple[list[Contest], list[tuple[str, str]]]] = []
    for before, contest in pairwise([None, *sweep]):
        if contest:
            leaders = [
                (point.variant, format_params(without(point, contest.params))) for point in contest.leaders
            ]
            if before and (still := [leader for leader in spans[-1][1] if leader in leaders]):
                spans[-1][0].append(contest)
                spans[-1][1][:] = still
            else:
                spans.append(([contest], leaders))
    return spans


def dispatch_table(
    points: Sequence[Point], held: Sequence[Contest], axis: Axis, settings: Collection[str]
) -> Table:
    def on_axis(point: Point) -> bool:
        return axis.holds(point) and axis.number(point) is not None

    def fixed(point: Point) -> CaseParams:
        return without(point, {*settings, *axis.names * on_axis(point)})

    by_case = {contest.params.key: contest for contest in held}
    cases = {without(point, settings).key: point for point in points}
    sweeps = grouped(cases, lambda case: (not on_axis(cases[case]), fixed(cases[case]).key))
    rows: list[Row] = []
    for _, sweep in sorted(sweeps.items()):
        sweep.sort(key=lambda case: axis.place(cases[case]) if on_axis(cases[case]) else ())
        for span, ((variant, setting), *tied) in _spans([by_case.get(case) for case in sweep]):
            first, last = span[0].winner, span[-1].winner
            row: Row = {f"param.{name}": value for name, value in fixed(first).items()}
            if on_axis(first):
                row |= {"axis": axis.title, "from": axis.number(first), "to": axis.number(last)}
            lead = min(filter(None, (_lead_of(variant, contest) for contest in span)), default=None)
            ties = ", ".join(name for name, _ in tied)
            rows.append(row | {"variant": variant, "settings": setting, "least_lead": lead, "ties": ties})
    names = dict.fromkeys(key for row in rows for key in row if key.startswith("param."))
    columns = [
        *(Column(key, key.removeprefix("param.")) for key in names),
        Column("axis", "Axis", shown=False),
        Column("from", f"{axis.title} from", "number"),
        Column("to", "to", "number"),
        Column("variant", "Variant", "variant"),
        Column("settings", "Settings"),
        Column("least_lead", "Least lead", "ratio"),
        Column("ties", "As good"),
    ]
    subtitle = "Each range runs between measured sizes; between two ranges nothing was measured."
    return Table("dispatch", "Dispatch table", columns, rows, subtitle)
