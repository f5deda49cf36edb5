"""Where an offload's time goes, and what it gains over the CPU."""

from collections.abc import Sequence

from warpboard.units import format_quantity

from .charts import Chart, hover, label, row_axis, translucent
from .colours import NEUTRAL, PALETTE
from .lines import Line
from .marks import Mark
from .measures import Measure
from .params import show_params
from .plot import Plot
from .transfers import Offload, phases_of, total_of

MOST_BARS = 24
PHASES = {"h2d": ("HtoD", PALETTE[5]), "execution": ("Execution", PALETTE[3]), "d2h": ("DtoH", PALETTE[6])}


def stacks(offload: Offload, colour: str) -> Chart:
    """Sizes span many decades, so each pair of bars has its own scale."""
    points = offload.points[:: len(offload.points) // MOST_BARS + 1]
    totals = [total_of(point) or 0 for point in points]
    sums = [sum(filter(None, phases_of(point).values())) for point in points]
    rivals = [offload.cpu(point) or point._replace(time=None) for point in points]
    cpu = [rival.seconds for rival in rivals]
    scales = [max(ends) for ends in zip(totals, sums, cpu, strict=True)]

    def bars(
        name: str, fill: str, seconds: Sequence[float | None], on_cpu: bool = False
    ) -> dict[str, object]:
        shown = [(row, value) for row, value in enumerate(seconds) if value]
        return {
            "type": "bar",
            "orientation": "h",
            "name": label(name),
            "y": [row + (0.19 if on_cpu else -0.19) for row, _ in shown],
            "x": [value / scales[row] for row, value in shown],
            "width": 0.34,
            "marker": {"color": fill},
            "customdata": [(rivals if on_cpu else points)[row].path for row, _ in shown],
            "hovertext": [
                hover(name, show_params(points[r].params), format_quantity(v, "s")) for r, v in shown
            ],
            "hoverinfo": "text",
        }

    traces = [bars(name, fill, [phases_of(p)[key] for p in points]) for key, (name, fill) in PHASES.items()]
    rest = [total - part if total > 1.02 * part else None for total, part in zip(totals, sums, strict=True)]
    traces.append(
        bars(
            "Rest of the total" if any(sums) else "Overlapped copies and work",
            translucent(colour, 0.45) if any(sums) else colour,
            rest,
        )
    )
    traces.append(bars(offload.cpu_name, NEUTRAL, cpu, on_cpu=True))
    ends = [(row - 0.19, max(totals[row], sums[row]), totals[row]) for row in range(len(points))]
    ends += [(row + 0.19, seconds, seconds) for row, seconds in enumerate(cpu) if seconds]
    traces.append(
        {
            "mode": "text",
            "showlegend": False,
            "hoverinfo": "skip",
            "x": [length / scales[round(y)] for y, length, _ in ends],
            "y": [y for y, *_ in ends],
            "text": [f"  {format_quantity(seconds, 's')}" for *_, seconds in ends],
            "textposition": "middle right",
            "cliponaxis": False,
        }
    )
    layout = {
        "barmode": "stack",
        "showlegend": True,
        "margin": {"r": 60},
        "xaxis": {"visible": False, "range": [0, 1], "fixedrange": True},
        "yaxis": row_axis([offload.axis.tick(point) for point in points]),
    }
    subtitle = f"GPU above, CPU below. Each {offload.axis.title or 'case'} is scaled to its slower side."
    return Chart(
        "Where the time goes",
        [t for t in traces if t["x"]],
        layout,
        subtitle,
        max(180, 30 + 38 * len(points)),
    )


def speedups(offload: Offload, colour: str) -> Chart:
    lines = [
        Line(
            name,
            colour,
            [point._replace(speedup=offload.speedup(point, transfers)) for point in offload.points],
            style,
        )
        for style, (name, transfers) in enumerate((("With transfers", True), ("Execution only", False)))
    ]
    gain = Measure("Speed-up over the CPU", "×", lambda point: point.speedup)
    plot = Plot(
        offload.axis, gain, y_scale="log" * (len(offload.points) > 1), marks=lambda _: [Mark(1, "break-even")]
    )
    return plot.chart(gain.title, lines, f"Against {offload.cpu_name}")
