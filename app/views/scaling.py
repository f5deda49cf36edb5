"""Does it scale, and which stage is slow?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from warpboard.units import format_ratio, format_share, scale_for

from ..tabular import Column, Row, Table
from .namesakes import command_for
from .params import show_params
from .plot import MOST_LINES
from .point import Point
from .results_table import status_stats
from .scaling_charts import curves, stack, stage_names, times
from .scope import SOURCE, Scope
from .sweeps import LEAST_GAIN, SATURATED, Sweep, find_sweeps, has_resource
from .view import Note, Stat, View, counted, listed

#: How many other sweeps stand beside the chosen one, unless the user picks them, and at most.
USUAL_RIVALS, MOST_RIVALS = 4, 11
_KEPT = (*SOURCE, "suite", "device", "variant")


def _stats(sweep: Sweep) -> Iterator[Stat]:
    stages = sweep.stages.values()
    if len(stages) > 1:
        divisor, unit = scale_for(sweep.total, "s")
        yield Stat(
            "Total at the best settings", f"{sweep.total / divisor:.4g} {unit}", counted(len(stages), "stage")
        )
        slowest = max(stages, key=lambda stage: stage.best.seconds)
        yield Stat(
            "Slowest stage", slowest.name, f"{format_share(slowest.best.seconds / sweep.total)} of the total"
        )
    if flat := sweep.not_scaling:
        yield Stat(
            "Does not scale",
            listed(flat, 2),
            f"gains less than {LEAST_GAIN}× from any {sweep.resource}",
            "bad",
        )
    else:
        yield Stat("Does not scale", "none")
    top = max(stages, key=lambda stage: stage.gain(stage.best))
    yield Stat(
        "Scales best",
        top.name,
        f"{format_ratio(top.gain(top.best))} at {sweep.resource}={top.amount(top.best)}",
    )


def _stages_table(sweep: Sweep) -> Table:
    total = sweep.total
    rows = [
        {
            "stage": stage.name,
            "path": (best := stage.best).path,
            "verdict": stage.verdict,
            "best_setting": stage.amount(best),
            "time": best.time,
            "share": best.seconds / total,
            "speedup": stage.gain(best),
            "saturation": stage.amount(stage.saturation),
            "efficiency": stage.efficiency(stage.saturation),
            "source": best.run.source,
        }
        for stage in sweep.stages.values()
    ]
    columns = [
        Column("stage", "Stage", link="path"),
        Column("verdict", "Verdict"),
        Column("best_setting", f"Best {sweep.resource}", "number"),
        Column("time", "Time there", "quantity", "s"),
        Column("share", "Of the total", "share", heat="share"),
        Column("speedup", "Speed-up", "ratio"),
        Column("saturation", "Saturates at", "number"),
        Column("efficiency", "Efficiency there", "share"),
        Column("source", "Source"),
    ]
    subtitle = (
        f"A stage saturates at the smallest {sweep.resource} that gives {SATURATED:.0%} of its best speed."
    )
    return Table("stages", "Stages", columns, rows, subtitle)


def _side_by_side(sweeps: Sequence[Sweep]) -> Iterator[Table]:
    best: dict[str, Row] = {name: {"stage": name} for name in stage_names(sweeps)}
    each: dict[str, dict[float, Row]] = {name: {} for name in best}

    def cells(sweep: Sweep, point: Point) -> Row:
        return {sweep.label: point.time or point.status, f"path.{sweep.label}": point.path}

    for sweep in sweeps:
        for name, stage in sweep.stages.items():
            best[name] |= cells(sweep, stage.best)
            for point in stage.results:
                amount = stage.amount(point)
                each[name].setdefault(amount, {"stage": name, "setting": amount}).update(cells(sweep, point))
    columns = [
        Column(sweep.label, sweep.label, "quantity", "s", link=f"path.{sweep.label}") for sweep in sweeps
    ]
    first, problem = Column("stage", "Stage"), show_params(sweeps[0].problem)
    yield Table("best", "Side by side, at the best settings", [first, *columns], list(best.values()), problem)
    setting = Column("setting", " or ".join(dict.fromkeys(sweep.resource for sweep in sweeps)), "number")
    rows = [own[amount] for own in each.values() for amount in sorted(own)]
    yield Table("times", "Side by side, at each setting", [first, setting, *columns], rows, problem, 25)


def _choose_rivals(scope: Scope, sweep: Sweep, sweeps: Sequence[Sweep]) -> list[Sweep]:
    """Among the other sweeps of the same stages and problem."""
    others = [other for other in sweeps if other is not sweep and other.stages.keys() & sweep.stages.keys()]
    rivals = {other.label: other for other in others if other.problem.key == sweep.problem.key}
    asked = [label for label in rivals if label in scope.choices.asked["beside"]]
    unset = "All" if len(rivals) <= USUAL_RIVALS else f"The first {USUAL_RIVALS}"
    scope.choices.offer("beside", "Beside", {label: label for label in rivals}, asked, unset)
    # A device that was measured at none of this device's problems.
    own = {other.problem.key for other in (sweep, *others) if other.device == sweep.device}
    met = {other.device for other in (sweep, *others) if other.problem.key in own}
    if apart := next((other for other in others if other.device not in met), None):
        text = f"{apart.who} has other params: {show_params(apart.problem) or 'none'}."
        command = command_for(apart.results[0].suite, apart.problem)
        scope.view.notes.append(
            Note(text + " To set it beside yours, measure those:" * bool(command), command)
        )
    return [rivals[label] for label in asked[:MOST_RIVALS] or list(rivals)[:USUAL_RIVALS]]


def _sweeps_table(scope: Scope, sweeps: Sequence[Sweep]) -> Table:
    rows = [
        {
            "sweep": sweep.name,
            "path": scope.link("/scaling", suite=list(scope.selection.suites), sweep=sweep.name),
            "stages": len(sweep.stages),
            "total": sweep.total,
            "not_scaling": listed(sweep.not_scaling),
        }
        for sweep in sweeps
    ]
    columns = [
        Column("sweep", "Sweep", "prose", link="path"),
        Column("stages", "Stages", "number"),
        Column("total", "Total at the best settings", "quantity", "s"),
        Column("not_scaling", "Does not scale"),
    ]
    return Table("sweeps", "Sweeps of the suite", columns, rows, page_length=15)


def scaling(scope: Scope) -> View:
    view = scope.view
    suitable = scope.suitable(has_resource, "grid size or threads")
    sweeps = {}
    if suitable:
        stages = Counter(item["suite"] for item in suitable)
        suite = scope.pick_suite(suitable, key=lambda item: stages[item["suite"]])
        swept = [item["benchmark"] for item in suitable if item["suite"] == suite]
        scope.selection = replace(scope.selection, benchmarks=swept)
        sweeps = find_sweeps(scope.admitted(scope.load()))
    if not sweeps:
        text = "Nothing here was measured at several values of a param such as grid_size or threads. Try:"
        return scope.nothing(text, "warpboard run octree")
    sweep = sweeps[scope.choices.one("sweep", "Sweep", {name: name for name in sweeps}, keep=_KEPT)]
    shown = [sweep, *_choose_rivals(scope, sweep, list(sweeps.values()))]
    stacked = [stack(shown)] if 1 < len(stage_names(shown)) <= MOST_LINES else []
    view.add_charts(chain(stacked, curves(sweep), times(shown)))
    view.stats += [*_stats(sweep), *status_stats(sweep.results)]
    view.tables.append(_stages_table(sweep))
    if len(shown) > 1:
        view.tables += _side_by_side(shown)
    if len(sweeps) > 1:
        view.tables.append(_sweeps_table(scope, list(sweeps.values())))
    return scope.finish([point for each in shown for point in each.results])
