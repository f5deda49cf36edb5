"""What a view is about: its suite, benchmark and source, their controls, and their points."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..store import catalog
from ..store.points import count_rows
from ..store.selection import Selection
from ..store.shapes import Shape
from .library import Library
from .point import Point
from .view import Choices, Note, View, address, counted, listed

#: The most results that a view reads of one benchmark, and of several.
MOST_POINTS, MOST_MIXED_POINTS = 5000, 25_000
SOURCE = ("branch", "run")


def prominence(benchmark: dict[str, Any]) -> tuple[str, int, int]:
    """The user's own results by their day, then the examples; among equals, the most variants and cases."""
    return "" if benchmark["example"] else benchmark["at"][:10], benchmark["variants"], benchmark["cases"]


def headline(benchmarks: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return max(benchmarks, key=prominence)


class Scope:
    def __init__(self, library: Library, selection: Selection, choices: Choices) -> None:
        self.library, self.selection, self.choices = library, selection, choices
        self.view = View(controls=choices.controls)

    @cached_property
    def benchmarks(self) -> list[dict[str, Any]]:
        """Those on offer: of the chosen runs or branch, else all."""
        connection = self.library.connection
        if not (run_ids := catalog.chosen_runs(connection, self.selection)):
            return self.library.benchmarks
        names = set(catalog.benchmarks_in(connection, run_ids))
        return [item for item in self.library.benchmarks if (item["suite"], item["benchmark"]) in names]

    def link(self, path: str, **query: Any) -> str:
        """The address of a view on the same branch or runs."""
        return address(path, query | {"branch": self.selection.branch, "run": list(self.selection.runs)})

    def suitable(self, test: Callable[[Shape], bool], lack: str) -> list[dict[str, Any]]:
        """The benchmarks with results that pass `test`. Asking for another gives one of these, and a note."""
        passing = {(shape.suite, shape.benchmark) for shape in self.library.shapes if test(shape)}
        found = [item for item in self.benchmarks if (item["suite"], item["benchmark"]) in passing]
        if found and not any(map(self._asked_for, found)):
            asked = " / ".join((*self.selection.suites, *self.selection.benchmarks))
            self.view.notes.append(Note(f"{asked} has no {lack}, so this shows what does."))
            suites = [suite for suite in self.selection.suites if any(i["suite"] == suite for i in found)]
            self.selection = replace(self.selection, suites=suites, benchmarks=())
        return found

    def _asked_for(self, item: dict[str, Any]) -> bool:
        return self.selection.admits_benchmark(item["suite"], item["benchmark"])

    def _all_fit(self, among: Sequence[dict[str, Any]]) -> bool:
        devices = len(self.device_ids())
        sizes = (
            min(item["results"], item["cases"] * devices) for item in among if item["cases"] <= MOST_POINTS
        )
        return bool(self.selection.runs) or sum(sizes) <= MOST_MIXED_POINTS

    def pick_suite(
        self,
        among: Sequence[dict[str, Any]],
        optional: bool = False,
        key: Callable[[dict[str, Any]], Any] = prominence,
    ) -> str:
        """An optional suite is empty for all of them, if they fit. `key` ranks benchmarks for the default."""
        asked = [item for item in among if self._asked_for(item)]
        options = {name: name for name in (*(item["suite"] for item in among), *self.selection.suites[:1])}
        optional = optional and self._all_fit(among)
        default = None if optional or not asked else max(asked, key=key)["suite"]
        self.choices.asked["suite"] = list(self.selection.suites)
        options = {"": "All"} | options if optional else options
        suite = self.choices.one("suite", "Suite", options, default=default, keep=SOURCE, pinned=True)
        self.selection = replace(self.selection, suites=[suite] if suite else [])
        self.view.subject = suite
        return suite

    def pick_benchmark(self, among: Sequence[dict[str, Any]], optional: bool = False) -> str:
        suite = self.pick_suite(among, optional)
        own = [item for item in among if suite in ("", item["suite"])]
        names = (*(item["benchmark"] for item in own), *self.selection.benchmarks[:1])
        self.choices.asked["benchmark"] = list(self.selection.benchmarks)
        benchmark = self.choices.one(
            "benchmark",
            "Benchmark",
            ({"": "All"} if optional else {}) | {name: name for name in names},
            default=None if optional or not own else headline(own)["benchmark"],
            keep=(*SOURCE, "suite", "y", "match"),
            pinned=True,
        )
        self.selection = replace(self.selection, benchmarks=[benchmark] if benchmark else [])
        self.view.subject = " / ".join(filter(None, (suite, benchmark)))
        return benchmark

    def _without_giants(self) -> Selection:
        """In a view of many benchmarks, one huge sweep must not crowd out the rest."""
        asked = list(filter(self._asked_for, self.library.benchmarks))
        giants = [item["benchmark"] for item in asked if item["cases"] > MOST_POINTS]
        rest = sorted({item["benchmark"] for item in asked}.difference(giants))
        if not (giants and rest):
            return self.selection
        note = Note(f"Left out, with over {MOST_POINTS:,} cases each: {listed(giants)}.")
        self.view.notes += [note] * (note not in self.view.notes)
        return replace(self.selection, benchmarks=rest)

    def count_by_device(self) -> dict[int, int]:
        """The points that `load` would find on every device, without reading them."""
        return count_rows(self.library.connection, replace(self._without_giants(), variants=(), params={}))

    def load(self, limit: int = 0, all_devices: bool = True) -> list[Point]:
        """The points before filtering, so that filters can offer the rest and baselines stay in reach."""
        selection = self._without_giants()
        limit = limit or (MOST_POINTS if len(self.selection.benchmarks) == 1 else MOST_MIXED_POINTS)
        whole = replace(selection, variants=(), devices=() if all_devices else selection.devices, params={})
        points, more = self.library.points(whole, limit)
        if more and (selection.variants or selection.devices or selection.params):
            baselines = {point.baseline for point in points if point.baseline}
            variants = [*selection.variants, *baselines] if selection.variants else []
            points, more = self.library.points(replace(selection, variants=variants), limit)
        if more:
            text = f"This covers only the first {limit:,} results. Narrow it down to be sure of the rest."
            self.view.notes.append(Note(text, tone="warn"))
        self.view.colours = self.library.colours_of(points)
        return points

    def device_ids(self) -> list[int]:
        """Those that the selection admits."""
        return [
            device["id"] for device in self.library.device_details if self.selection.admits_device(device)
        ]

    def admitted(self, points: Sequence[Point]) -> list[Point]:
        """Those that the address's filters admit."""
        selection = self.selection
        if selection.variants or selection.params:
            points = [point for point in points if selection.admits_case(point.variant, point.params)]
        devices = set(self.device_ids())
        return [point for point in points if point.device.id in devices]

    def finish(self, points: Sequence[Point]) -> View:
        """Add the controls for branch and runs, and say what is unusual about the points shown."""
        connection, selection = self.library.connection, self.selection
        branches = (*catalog.other_branches(connection), *filter(None, [selection.branch]))
        self.choices.one("branch", "Branch", {"": "Default"} | {name: name for name in branches})
        runs = catalog.recent_runs(connection, selection.suites, selection.runs)
        self.choices.offer("run", "Runs", runs, selection.runs, "Latest")
        if count := sum(point.stand_in or point.run.provisional for point in points):
            text = f"{counted(count, 'result')} from dirty or detached runs, or from another branch."
            self.view.notes.append(Note(text + " Lines mark them with hollow points.", tone="warn"))
        return self.view

    def nothing(self, text: str = "", command: str | None = None) -> View:
        """A view that only says what to do."""
        if not self.library.benchmarks:
            return View(notes=[Note("There are no results yet. Measure this machine:", "warpboard run")])
        self.view.notes.insert(0, Note(text or "No results match these choices.", command))
        return self.finish([])
