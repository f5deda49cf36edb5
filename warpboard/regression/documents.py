"""Compares run documents without a server."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from ..devices import Model, model_of
from ..document import Device, Result, Run
from .comparison import compare
from .judging import Past
from .measure import measure_of
from .noise import WINDOW, History
from .sides import Observation, Place, Side, pair
from .thresholds import Thresholds


def _observe(run: Run, index: int, models: list[Model]) -> Iterator[Observation]:
    places = {}
    for label, device in run.devices.items():
        ours = model_of(device)
        if not (fitting := [ours] if ours in models else [model for model in models if model.fits(ours)]):
            models.append(ours)
        model = fitting[0] if fitting else ours
        places[label] = Place(
            f"{index} {label}", device.name, model, device.machine or run.host, device.properties or {}
        )
    for position, result in enumerate(run.results):
        data = result.model_dump(exclude_none=True)
        names = (result.suite, result.benchmark, result.variant, result.params, None)
        place, conditions = places[result.device], data.get("conditions", {})
        yield Observation(
            result.case, names, place, conditions, position, result.status, result.message, measure_of(data)
        )


def _in_order(runs: Sequence[Run]) -> Sequence[Run]:
    if not all(run.started_at for run in runs):
        return runs
    return sorted(runs, key=lambda run: run.started_at.timestamp() if run.started_at else 0)


def join_runs(runs: Sequence[Run]) -> Run:
    """A file's runs as one, with the newest result of each series."""
    if len(runs) == 1:
        return runs[0]
    devices: dict[str, Device] = {}
    results: list[Result] = []
    kept = {(found.place.label, found.position) for found in _gather("", runs, [])[0].observations}
    for index, run in enumerate(runs := _in_order(runs)):
        for position, result in enumerate(run.results):
            if ((label := f"{index} {result.device}"), position) in kept:
                device = run.devices[result.device]
                devices[label] = device.model_copy(update={"machine": device.machine or run.host})
                results.append(result.model_copy(update={"device": label}))
    return runs[-1].model_copy(update={"devices": devices, "results": results})


def _gather(name: str, runs: Sequence[Run], models: list[Model]) -> tuple[Side, dict[int, list[Observation]]]:
    """The newest observation of each series, and by its `id` all of them.

    Imported runs that start at one moment, or at none, are parts of one log: their cases stay apart.
    """
    runs = _in_order(runs)
    results: dict[Place, list[Result]] = {}
    seen: Counter[Hashable] = Counter()
    series: defaultdict[Hashable, list[Observation]] = defaultdict(list)
    for index, run in enumerate(runs):
        occasion = run.started_at if run.origin else run.id
        for found in _observe(run, index, models):
            results[found.place] = run.results
            key = (found.case, found.place.model, found.place.machine)
            seen[key, occasion] += 1
            earlier = series[key, seen[key, occasion]]
            if found.status != "skipped" or not earlier:
                earlier.append(found)
    header = runs[-1].model_dump(mode="json", exclude_none=True, exclude={"results"}) | {"name": name}

    def read(wanted: Sequence[Observation]) -> list[dict[str, Any]]:
        return [results[each.place][each.position].model_dump(exclude_none=True) for each in wanted]

    newest = [found[-1] for found in series.values()]
    return Side(header, newest, read), {id(found[-1]): found for found in series.values()}


def compare_documents(
    base: Sequence[Run], new: Sequence[Run], thresholds: Thresholds, names: tuple[str, str] = ("base", "new")
) -> dict[str, Any]:
    """Where the base's runs repeat a case, they are its history, and their level is the base."""
    models: list[Model] = []
    (old_side, series), (new_side, _) = _gather(names[0], base, models), _gather(names[1], new, models)
    by_level = any(len(found) > 1 for found in series.values())
    count = len(new_side.observations)
    logs, counts, borrowed = np.zeros((count, WINDOW)), np.zeros(count, np.int64), np.zeros(count, bool)
    counterparts = pair(old_side.observations, new_side.observations) if by_level else []
    for row, (ours, old) in enumerate(zip(new_side.observations, counterparts, strict=False)):
        if old and old.place.model == ours.place.model:
            figures = [
                math.log(steady)
                for found in series[id(old)]
                if (found.conditions, found.measure[:2]) == (ours.conditions, ours.measure[:2])
                and (steady := found.measure.steady or 0) > 0
            ][-WINDOW:]
            logs[row, WINDOW - len(figures) :], counts[row] = figures, len(figures)
            borrowed[row] = old.place.machine != ours.place.machine
    return compare(old_side, new_side, Past(History(logs, counts, counts), borrowed), by_level, thresholds)
