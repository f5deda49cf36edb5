"""Charts as plain Plotly data. The browser adds the theme."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

Trace = dict[str, Any]
LONGEST_LABEL, LONGEST_HOVER = 60, 90


@dataclass
class Chart:
    """A point's `customdata` is the path that a click on it opens. `href` is where the title leads."""

    title: str
    data: list[Trace]
    layout: dict[str, Any] = field(default_factory=dict)
    subtitle: str = ""
    height: int = 360
    wide: bool = False
    href: str | None = None


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-(longest // 2 - 1) :]}"


def _escaped(text: str) -> str:
    return escape(text, quote=False).replace("%{", "&#37;{")


def label(text: object, longest: int = LONGEST_LABEL) -> str:
    """Text that Plotly, which reads markup and templates, shows as it is. A long one loses its middle."""
    return _escaped(_shortened(str(text), longest))


def hover(heading: str, *lines: str | None) -> str:
    """For a trace's `hovertext`, with `hoverinfo: "text"`. Empty lines are left out."""
    # No stored text holds a NUL, so one pass can escape all the lines.
    rest = "".join(["\0" + _shortened(line, LONGEST_HOVER) for line in lines if line])
    return f"<b>{label(heading, LONGEST_HOVER)}</b>" + _escaped(rest).replace("\0", "<br>")


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def extremes(values: Sequence[float], most: int) -> Sequence[int]:
    """At most `most` indexes that keep a long series' outline: the lowest and highest of each stretch."""
    everything = range(len(values))
    if len(values) <= most:
        return everything
    length = math.ceil(len(values) / (most // 2))
    stretches = (everything[start : start + length] for start in everything[::length])
    return sorted({pick(stretch, key=values.__getitem__) for stretch in stretches for pick in (min, max)})


def category_axis(names: Sequence[object], longest: int = 36, **settings: Any) -> dict[str, Any]:
    """An axis for the positions 0, 1, ..., since Plotly would merge, parse and reorder the names."""
    step = len(names) // 60 + 1
    return {
        "tickvals": list(range(0, len(names), step)),
        "ticktext": [label(name, longest) for name in names[::step]],
        "range": [-0.5, len(names) - 0.5],
        "showgrid": False,
    } | settings


def row_axis(names: Sequence[object], longest: int = 36) -> dict[str, Any]:
    """A category axis that reads from the top."""
    return category_axis(names, longest, range=[len(names) - 0.5, -0.5], fixedrange=True)


def rule(axis: str, value: float, text: str = "", below: bool = False) -> dict[str, Any]:
    """A dotted line across the chart at a value of the `x` or `y` axis, for a layout's `shapes`."""
    other = "y" if axis == "x" else "x"
    caption = {
        "text": label(text),
        "textposition": "start",
        "yanchor": "top" if below else "bottom",
        "font": {"size": 11},
    }
    return {
        "type": "line",
        f"{axis}0": value,
        f"{axis}1": value,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "label": caption,
    }
