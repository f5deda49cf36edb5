"""Which kernel wins at which size?"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import geometric_mean

from warpboard.units import format_ratio

from .axes import find_axes
from .charts import Chart
from .facets import Facets, plot_of
from .filters import filter_cases, offer_devices, pick_axis
from .lines import describe, split_lines
from .measures import BASELINE, CEILING, ERROR, Measure, find_measures
from .params import constant_params, grouped, settings_of, show_params, without
from .plot import MOST_LINES, SYMBOLS
from .point import Point, with_speedups
from .ranking import by_conditions, contests
from .results_table import results_table, status_stats
from .scope import Scope
from .view import Note, Stat, View, counted, listed

_SCALES = {"": "Auto", "log": "Log", "linear": "Linear"}
_COVERS = {"": "Benchmark", "suite": "Whole suite"}
_TRADE_OFF = "error-speed"


def _error_against_speed(
    scope: Scope, points: Sequence[Point], speed: Measure, hidden: Collection[str]
) -> Chart:
    plotted = [point for point in points if speed.read(point) and ERROR.read(point)]
    divisor, x_axis = speed.axis([speed.read(point) or 0 for point in plotted])
    _, y_axis = ERROR.axis([ERROR.read(point) or 0 for point in plotted], "log")
    traces = [
        line.legend
        | {
            "mode": "markers",
            "x": [(speed.read(point) or 0) / divisor for point in line.points],
            "y": [ERROR.read(point) for point in line.points],
            "marker": {
                "color": line.colour,
                "size": 9,
                "opacity": 0.85,
                "symbol": SYMBOLS[line.style % len(SYMBOLS)],
            },
            "customdata": [point.path for point in line.points],
            "hovertext": [describe(point, f"Error: {ERROR.read(point):.3g}") for point in line.points],
            "hoverinfo": "text",
        }
        for line in split_lines(plotted, hidden, scope.library.colours)[:MOST_LINES]
    ]
    layout = {"xaxis": x_axis, "yaxis": y_axis, "showlegend": True}
    return Chart("Error against speed", traces, layout, "A point for each case whose error is not zero")


def _stats(scope: Scope, points: Sequence[Point], settings: Collection[str], main: Measure) -> Iterator[Stat]:
    """Of the leading device alone, since a rank across devices would mix their conditions."""
    device_id, device = next(iter(scope.library.devices_of(points).items()))
    own = next(iter(by_conditions(point for point in points if point.device.id == device_id).values()))
    own = [point for point in own if not point.lower_precision]
    rivalry = len({point.variant for point in own}) > 1 or any(point.speedup for point in own)
    met = contests(own, settings) if rivalry else []
    held = [contest for contest in met if contest.margin is not None]
    wins = Counter(point.variant for contest in held for point in contest.leaders)
    for variant, count in wins.most_common(1):
        yield Stat(f"Fastest on {device}", variant, f"wins or ties {count} of {counted(len(held), 'case')}")
    rivals = grouped(
        (p for contest in met for _, p in contest.ranked if p.speedup and p.variant != p.baseline),
        attrgetter("variant", "baseline"),
    )
    means = {names: geometric_mean(p.speedup or 1 for p in group) for names, group in rivals.items()}
    featured = [max(means, key=lambda names: (wins[names[0]], means[names]))] if means else []
    if means and not scope.library.devices[device_id].example:
        # The variant that came last is the one that the user is working on.
        age = {variant: index for index, variant in enumerate(scope.library.colours)}
        featured.append(max(means, key=lambda names: age[names[0]]))
    for names in dict.fromkeys(featured):
        detail = f"geometric mean of {counted(len(rivals[names]), 'case')}"
        yield Stat(" against ".join(names), format_ratio(means[names]), detail)
    for title, measure in ((f"Peak on {device}", main), ("Nearest to the ceiling", CEILING)):
        if measure.time_power < 0 and (read := [(v, p) for p in own if (v := measure.read(p))]):
            value, top = max(read, key=lambda pair: pair[0])
            where = f"{top.variant} {show_params(without(top, constant_params(own)))}"
            yield Stat(title, measure.show(value), where)


def _choose_baseline(scope: Scope, points: Sequence[Point]) -> tuple[Measure, list[Point]]:
    """Any variant can be the baseline, which is how imported results get one."""
    declared = Counter(point.baseline for point in points if point.speedup)
    variants = {name: name for name in (*dict(declared.most_common()), *sorted({p.variant for p in points}))}
    chosen = scope.choices.one("baseline", "Baseline", variants)
    return replace(BASELINE, title=f"Speed as a share of {chosen}"), with_speedups(points, chosen)


def explore(scope: Scope) -> View:
    choices, view = scope.choices, scope.view
    if not scope.benchmarks:
        return scope.nothing()
    scope.pick_benchmark(scope.benchmarks)
    several = sum(item["suite"] in scope.selection.suites for item in scope.benchmarks) > 1
    if whole_suite := several and choices.one("cover", "Cover", _COVERS) == "suite":
        scope.selection = replace(scope.selection, benchmarks=())
        (view.subject,) = scope.selection.suites
    everything = with_speedups(scope.load())
    by_benchmark = grouped(everything, lambda point: point.benchmark)
    settings = frozenset[str]().union(*map(settings_of, by_benchmark.values()))
    measures = find_measures(everything)
    main = next(iter(measures.values()))
    options = {key: measure.title for key, measure in measures.items()}
    if len({point.variant for point in everything}) > 1:
        options["baseline"] = BASELINE.title
    if "error" in options:
        options[_TRADE_OFF] = "Error against speed"
    y = choices.one("y", "Show", options)
    measure = measures.get(y, main)
    if y == "baseline":
        measure, everything = _choose_baseline(scope, everything)

    first_filter = len(choices.controls)
    devices = set(offer_devices(scope, scope.library.devices_of(everything)))
    points = filter_cases(scope, [point for point in everything if point.device.id in devices])
    if not points:
        return scope.nothing()
    filters, choices.controls[first_filter:] = choices.controls[first_filter:], []
    axes = {axis.key: axis for axis in find_axes(points, settings)}
    if y == _TRADE_OFF:
        charts = iter([_error_against_speed(scope, points, main, {n for p in points for n in p.params})])
    else:
        plot = plot_of(scope.library, pick_axis(scope, "x", "Against", list(axes.values())), measure)
        splits = {"params": "Auto", "device": "Device", "variant": "Variant", "none": "Nothing"}
        splits |= {
            f"param.{key}": key
            for key in axes
            if key not in (*plot.axis.names, *settings) and len(axes[key].names) == 1
        }
        facets = Facets(scope.library, plot, settings, choices.one("facet", "Split by", splits))
        plot.x_scale, plot.y_scale = (choices.one(f"{name}scale", f"{name} scale", _SCALES) for name in "xy")
        charts = facets.charts(points)
    choices.controls += filters

    view.add_charts(charts)
    if lacking := [point for point in points if point.status == "ok" and measure.read(point) is None]:
        variants = listed(point.variant for point in lacking)
        view.notes.append(
            Note(f"No value for “{measure.title}”: {counted(len(lacking), 'result')} of {variants}.")
        )
    if not whole_suite:
        view.stats += _stats(scope, points, settings, main)
    view.stats += status_stats(points)
    ordered = sorted(points, key=lambda p: (without(p, settings).key, p.time is None, p.time or 0))
    view.tables.append(results_table(ordered))
    return scope.finish(points)
