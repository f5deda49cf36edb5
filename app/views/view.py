"""What every view returns, and how it reads the address."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal
from urllib.parse import urlencode

from ..tabular import Table
from .charts import Chart

MOST_OPTIONS = 300
MOST_CHARTS = 24


@dataclass
class Control:
    """A field of the query. Changing it drops all others but `keep`, if that is given."""

    name: str
    label: str
    options: dict[str, str]
    chosen: list[str]
    multiple: bool = False
    keep: Sequence[str] | None = None
    #: Its default changes as results arrive, so links state it.
    pinned: bool = False
    #: What a filter admits while nothing is chosen.
    unset: str = "All"


@dataclass
class Stat:
    label: str
    value: str
    detail: str = ""
    tone: Literal["", "good", "warn", "bad"] = ""


@dataclass
class Note:
    text: str
    command: str | None = None
    tone: Literal["", "warn", "bad"] = ""


@dataclass
class View:
    """The first table is the one that CSV exports by default. Without tables, `notes` say what to do."""

    subject: str = ""
    controls: list[Control] = field(default_factory=list)
    stats: list[Stat] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    colours: Mapping[str, str] = field(default_factory=dict)

    def add_charts(self, charts: Iterable[Chart]) -> None:
        """The first is wide, and so is a last one that would stand alone."""
        self.charts += islice(charts, MOST_CHARTS + 1)
        if len(self.charts) > MOST_CHARTS:
            del self.charts[MOST_CHARTS:]
            self.notes.append(Note(f"Only the first {MOST_CHARTS} charts are drawn. Filter to see the rest."))
        for chart in self.charts[:1] + self.charts[-1:] * (len(self.charts) % 2 == 0):
            chart.wide = True


class Choices:
    """Reads the query, and records a control for each choice that has alternatives."""

    def __init__(self, query: Iterable[tuple[str, str]] = ()) -> None:
        self.asked: defaultdict[str, list[str]] = defaultdict(list)
        for name, value in query:
            self.asked[name].append(value)
        self.controls: list[Control] = []

    def one(self, name: str, label: str, options: Mapping[str, str], **settings: Any) -> str:
        """The option asked for, else `default`, else the first."""
        default = settings.pop("default", None)
        chosen = next((value for value in (*self.asked[name], default, *options) if value in options), "")
        if len(options) > 1 or (options and settings.get("pinned")):
            self.controls.append(Control(name, label, _capped(options, [chosen]), [chosen], **settings))
        return chosen

    def offer(
        self, name: str, label: str, options: Mapping[str, str], chosen: Sequence[str], unset: str = "All"
    ) -> None:
        """A filter."""
        if len(options) > 1 or self.asked[name]:
            # What was asked for in vain stays on offer, or it could not be cleared.
            ticked = list(chosen or self.asked[name])
            options = {value: value for value in ticked if value not in options} | dict(options)
            self.controls.append(
                Control(name, label, _capped(options, ticked), ticked, multiple=True, unset=unset)
            )


def _capped(options: Mapping[str, str], chosen: Sequence[str]) -> dict[str, str]:
    return dict(islice(options.items(), MOST_OPTIONS)) | {value: options[value] for value in chosen}


def address(path: str, query: Mapping[str, Any]) -> str:
    return f"{path}?{urlencode({name: value for name, value in query.items() if value}, doseq=True)}"


def result_path(run_id: str, position: int) -> str:
    return f"/runs/{run_id}/results/{position}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(*parts: object) -> str:
    """The parts that are not empty or false."""
    return " · ".join(str(part) for part in parts if part)


def listed(names: Iterable[str], most: int = 4) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
