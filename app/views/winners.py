"""What should I ship?"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from statistics import geometric_mean

from warpboard.units import format_quantity, format_ratio, format_share

from ..tabular import Column, Table
from .axes import Axis, size_axes
from .charts import Chart, category_axis, hover, label, row_axis, translucent
from .dispatch import dispatch_table
from .facets import Facets
from .filters import filter_cases, full_precision, pick_axis, pick_device
from .measures import Measure
from .params import constant_params, grouped, settings_of, show_params, without
from .plot import Plot
from .point import Point, with_speedups
from .ranking import LEAST_NOISE, Contest, by_conditions, contests
from .results_table import status_stats
from .scope import Scope
from .view import Stat, View, counted

MOST_CELLS, MOST_LABELLED_CELLS = 800, 400
_CLOCKS = {"time": "Execution", "total": "With transfers"}


def _lead(contest: Contest) -> str:
    if contest.margin is None:
        return "unopposed"
    if len(contest.leaders) > 1:
        return "tie"
    return f"+{format_share(contest.margin)}" if contest.margin < 1 else format_ratio(1 + contest.margin)


def _standings(contest: Contest) -> str:
    best, tied = contest.ranked[0][0], len(contest.leaders)
    return hover(
        show_params(contest.params),
        *(
            f"{point.variant}: {format_quantity(seconds, 's')}"
            + (f", {format_ratio(seconds / best)} as long" if place else "")
            + ", within noise" * (0 < place < tied)
            for place, (seconds, point) in enumerate(contest.ranked[:10])
        ),
    )


def _map(
    title: str, held: Sequence[Contest], axis: Axis, colours: Mapping[str, str], hidden: Collection[str]
) -> Chart:
    """A bar for each cell, which gives the map a legend, and text that shrinks to fit."""
    subtitle = "The margin is how much longer the runner-up takes. Pale cells are ties."
    if len(held) > MOST_CELLS:
        subtitle, held = f"The first {MOST_CELLS} of {len(held):,} cases. {subtitle}", held[:MOST_CELLS]
    columns = dict(sorted(grouped(held, lambda contest: axis.place(contest.winner)).items()))
    rows = dict(sorted(grouped(held, lambda contest: without(contest.winner, hidden).key).items()))
    column_of = {id(contest): index for index, group in enumerate(columns.values()) for contest in group}
    row_of = {id(contest): index for index, group in enumerate(rows.values()) for contest in group}
    labelled = len(held) <= MOST_LABELLED_CELLS and len(columns) <= 24
    traces = [
        {
            "type": "bar",
            "name": label(variant),
            "x": [column_of[id(contest)] for contest in won],
            "base": [row_of[id(contest)] - 0.47 for contest in won],
            "y": [0.94] * len(won),
            "width": 0.98,
            "marker": {
                "color": [translucent(colours[variant], 0.2 if len(c.leaders) > 1 else 0.5) for c in won],
                "line": {"color": colours[variant], "width": int(labelled)},
            },
            "text": [
                f"<b>{label(' ≈ '.join(p.variant for p in c.leaders[:2]), 32)}</b><br>{_lead(c)}" * labelled
                for c in won
            ],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "customdata": [contest.winner.path for contest in won],
            "hovertext": [_standings(contest) for contest in won],
            "hoverinfo": "text",
        }
        for variant, won in grouped(held, lambda contest: contest.winner.variant).items()
    ]
    ticks = [axis.tick(group[0].winner) for group in columns.values()]
    layout = {
        "barmode": "overlay",
        "showlegend": True,
        "xaxis": category_axis(ticks, title={"text": label(axis.title)}, showline=False),
        "yaxis": row_axis([show_params(without(group[0].winner, hidden)) for group in rows.values()]),
    }
    return Chart(title, traces, layout, subtitle, height=60 + min(54 * len(rows), 720))


def _maps(
    scope: Scope, held: Sequence[Contest], axis: Axis, rows: Axis, settings: Collection[str]
) -> Iterator[Chart]:
    constant = constant_params([contest.winner for contest in held])
    shape = Axis(axis.names, "shape")
    for (on_axis, has_shape), group in sorted(
        grouped(held, lambda c: (axis.holds(c.winner), shape.holds(c.winner))).items(), reverse=True
    ):
        across = axis if on_axis else shape if has_shape else Axis()
        hidden = {*settings, *constant, *across.names}
        facet_hidden = {*hidden, *rows.names}
        facets = grouped(group, lambda c: show_params(without(c.winner, facet_hidden)) * bool(rows.names))  # noqa: B023
        for name, cells in facets.items():
            title = ", ".join(
                filter(None, ("Fastest variant" + f" by {across.title}" * bool(across.names), name))
            )
            shared = without(cells[0].winner, facet_hidden) if rows.names else ()
            yield _map(title, cells, across, scope.library.colours, {*hidden, *shared})


def _cases(held: Sequence[Contest]) -> Table:
    rows = [
        {
            "params": show_params(contest.params),
            "winner": contest.winner.variant,
            "path": contest.winner.path,
            "time": contest.ranked[0][0],
            "runner_up": contest.ranked[1][1].variant if len(contest.ranked) > 1 else None,
            "lead": None if contest.margin is None else 1 + contest.margin,
            "tie": "tie" if len(contest.leaders) > 1 else None,
        }
        for contest in sorted(held, key=lambda contest: contest.params.key)
    ]
    columns = [
        Column("params", "Case"),
        Column("winner", "Winner", "variant", link="path"),
        Column("time", "Time", "quantity", "s"),
        Column("runner_up", "Runner-up", "variant"),
        Column("lead", "Lead", "ratio"),
        Column("tie", "Within noise", "badge"),
    ]
    subtitle = f"A tie is a margin within {LEAST_NOISE:.0%}, or within the two results' quartiles."
    return Table("cases", "Cases", columns, rows, subtitle)


def _stats(held: Sequence[Contest], shares: Mapping[str, float], points: Sequence[Point]) -> Iterator[Stat]:
    wins = Counter(point.variant for contest in held for point in contest.leaders)
    for variant, count in wins.most_common(2):
        yield Stat(f"{variant} wins or ties", f"{count} of {counted(len(held), 'case')}")
    ranked = grouped((point for point in points if point.path in shares), lambda point: point.variant)
    means = {
        variant: geometric_mean(shares[point.path] for point in group)
        for variant, group in ranked.items()
        if len(group) == len(held)
    }
    if means:
        best = max(means, key=means.__getitem__)
        yield Stat(
            "If you ship only one", best, f"{format_share(means[best])} of the winners' speed, geometric mean"
        )


def winners(scope: Scope) -> View:
    choices, view = scope.choices, scope.view
    if not scope.benchmarks:
        return scope.nothing()
    scope.pick_benchmark(scope.benchmarks)
    everything = scope.load()
    settings = settings_of(everything)
    device_id = pick_device(scope, scope.library.devices_of(everything))
    groups = by_conditions(with_speedups([point for point in everything if point.device.id == device_id]))
    points = groups.get(
        choices.one("conditions", "Conditions", {name: name or "unstated" for name in groups}), []
    )
    clocks = {key: text for key, text in _CLOCKS.items() if any(key in point.metrics for point in points)}
    clock = choices.one("clock", "Time", clocks)
    points = filter_cases(scope, full_precision(scope, points))
    if not (held := contests(points, settings, clock)):
        return scope.nothing("No result here has a time, so nothing can win." if points else "")

    axes = size_axes([contest.winner for contest in held], settings)
    axis = pick_axis(scope, "x", "Across", axes)
    others = [other for other in axes if not set(other.names) & set(axis.names)]
    rows = pick_axis(scope, "rows", "Down", others if len(others) > 1 else [], "All other params")
    shares = {point.path: c.ranked[0][0] / seconds for c in held for seconds, point in c.ranked}
    share = Measure("Share of the winner's speed", "%", lambda point: shares.get(point.path), -1)
    contenders = [point for point in points if point.path in shares or point.status != "ok"]
    view.add_charts(
        chain(
            _maps(scope, held, axis, rows, settings),
            islice(Facets(scope.library, Plot(axis, share), settings).charts(contenders), 1),
        )
    )
    for chart in view.charts:
        chart.wide = True
    view.stats += [*_stats(held, shares, points), *status_stats(points)]
    view.tables += [dispatch_table(points, held, axis, settings), _cases(held)]
    return scope.finish(points)
