"""Compares run documents without a server."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..devices import Model, model_of
from ..document import Device, Result, Run
from .comparison import compare
from .judging import Past
from .measure import Measure, measure_of
from .noise import WINDOW, History
from .sides import Place, Side, pair
from .thresholds import Thresholds


class _Observation(NamedTuple):
    result: Result
    position: int
    place: Place
    conditions: dict[str, str]
    measure: Measure


def _observe(run: Run, index: int, models: list[Model]) -> Iterator[_Observation]:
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
        yield _Observation(
            result, position, places[result.device], data.get("conditions", {}), measure_of(data)
        )


def _in_order(runs: Sequence[Run]) -> Sequence[Run]:
    if not all(run.started_at for run in runs):
        return runs
    return sorted(runs, key=lambda run: run.started_at.timestamp() if run.started_at else 0)


def _series(runs: Sequence[Run], models: list[Model]) -> list[list[_Observation]]:
    """The results of each case on each device, oldest first.

    Imported runs that start at one moment, or at none, are parts of one log: their cases stay apart.
    """
    seen: Counter[Hashable] = Counter()
    series: defaultdict[Hashable, list[_Observation]] = defaultdict(list)
    for index, run in enumerate(runs):
        occasion = run.started_at if run.origin else run.id
        for found in _observe(run, index, models):
            key = (found.result.case, found.place.model, found.place.machine)
            seen[key, occasion] += 1
            earlier = series[key, seen[key, occasion]]
            if found.result.status != "skipped" or not earlier:
                earlier.append(found)
    return list(series.values())


def join_runs(runs: Sequence[Run]) -> Run:
    """A file's runs as one, with the newest result of each series."""
    if len(runs) == 1:
        return runs[0]
    devices: dict[str, Device] = {}
    results: list[Result] = []
    runs = _in_order(runs)
    kept = {(found.place.label, found.position) for *_, found in _series(runs, [])}
    for index, run in enumerate(runs):
        for position, result in enumerate(run.results):
            if ((label := f"{index} {result.device}"), position) in kept:
                device = run.devices[result.device]
                devices[label] = device.model_copy(update={"machine": device.machine or run.host})
                results.append(result.model_copy(update={"device": label}))
    return runs[-1].model_copy(update={"devices": devices, "results": results})


def _side(name: str, runs: Sequence[Run], models: list[Model]) -> tuple[Side, list[list[_Observation]]]:
    """The newest result of each series, and the series."""
    runs = _in_order(runs)
    series = _series(runs, models)
    newest = [found[-1] for found in series]
    results = [found.result for found in newest]
    cases = [result.case for result in results]
    return Side(
        header=runs[-1].model_dump(mode="json", exclude_none=True, exclude={"results"}) | {"name": name},
        read=lambda rows: [results[row].model_dump(exclude_none=True) for row in rows],
        cases=cases,
        names={
            case: (result.suite, result.benchmark, result.variant, result.params, None)
            for case, result in zip(cases, results, strict=True)
        },
        places=[found.place for found in newest],
        conditions=[found.conditions for found in newest],
        positions=[found.position for found in newest],
        statuses=[result.status for result in results],
        messages=[result.message for result in results],
        kinds=[found.measure[:2] for found in newest],
        figures=np.array([found.measure[2:] for found in newest], float).reshape(-1, 3).T,
    ), series


def compare_documents(
    base: Sequence[Run], new: Sequence[Run], thresholds: Thresholds, names: tuple[str, str] = ("base", "new")
) -> dict[str, Any]:
    """Where the base's runs repeat a case, they are its history, and their level is the base."""
    models: list[Model] = []
    (olds, series), (news, _) = _side(names[0], base, models), _side(names[1], new, models)
    by_level = any(len(found) > 1 for found in series)
    count = len(news.cases)
    logs, counts, borrowed = np.zeros((count, WINDOW)), np.zeros(count, np.int64), np.zeros(count, bool)
    for row, old in enumerate(pair(olds, news) if by_level else ()):
        if old is not None and olds.places[old].model == news.places[row].model:
            figures = [
                math.log(steady)
                for found in series[old]
                if (found.conditions, found.measure[:2]) == (news.conditions[row], news.kinds[row])
                and (steady := found.measure.steady or 0) > 0
            ][-WINDOW:]
            logs[row, WINDOW - len(figures) :], counts[row] = figures, len(figures)
            borrowed[row] = olds.places[old].machine != news.places[row].machine
    return compare(olds, news, Past(History(logs, counts, counts), borrowed), by_level, thresholds)
