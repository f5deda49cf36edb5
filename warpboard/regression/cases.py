"""Verdicts as the cases of an answer, each with its reason."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import orjson

from .judging import Judged
from .sides import Side
from .verdicts import SAME, UNSURE, VERDICTS

Case = dict[str, Any]
# So few that they stay in the processor's cache from being made to being dropped.
_BATCH = 128


@lru_cache(maxsize=4096)
def _reason(
    verdict: int, limit: float, small: bool, noise: float, runs: int, borrowed: bool, times: int
) -> str:
    """`noise` is a percentage, or negative if not learned."""
    if noise < 0:
        basis = f"the {limit:g}% floor and the samples' noise, with {'too little' if runs else 'no'} history"
    else:
        basis = f"the {noise:.2f}% noise of {runs} runs"
    if borrowed and runs:
        basis += ", borrowed from other machines" + ("" if noise < 0 else " and widened")
    reason = {SAME: f"within {basis}", UNSURE: f"not clear of {basis}"}.get(verdict, f"beyond {basis}")
    reason = f"under the {limit:g}% threshold" if small else reason
    return f"{reason}; median of {times} processes" if times > 1 else reason


def make_cases(side: Side, judged: Judged) -> list[Case]:
    told_noise = np.where(judged.small | np.isnan(judged.noise), -1, np.round(100 * judged.noise, 2))
    keys, names, places, positions, kinds = side.cases, side.names, side.places, side.positions, side.kinds
    cases = []
    for one in zip(*(column.tolist() for column in (*judged, told_noise)), strict=True):
        row, verdict, base, new, ratio, low, high, directed = one[:8]
        noise, runs, borrowed, times, small, limit, inherited, percent = one[8:]
        suite, benchmark, variant, params, case_id = names[keys[row]]
        (metric, unit), place = kinds[row], places[row]
        reason = _reason(verdict, limit, small, percent, runs, borrowed, times)
        if inherited:
            reason += "; the base's newest run is about as slow"
        if not directed and verdict != SAME:
            reason = f"{unit!r} is neither better nor worse when it grows"
        cases.append(
            {
                "suite": suite,
                "benchmark": benchmark,
                "variant": variant,
                "params": params,
                "case_id": case_id,
                "device": place.name,
                "device_id": place.device_id,
                "status": "ok",
                "position": positions[row],
                "metric": metric,
                "unit": unit,
                "base": base,
                "new": new,
                "ratio": ratio,
                "interval": (low, high),
                "verdict": VERDICTS[verdict],
                "reason": reason,
                "judged": directed,
                "noise": noise if noise >= 0 else None,
                "history": runs,
                "borrowed": borrowed,
            }
        )
    return cases


class Cases(Sequence[Case]):
    """The `first` cases, then the `rest`, which are made when asked for: a page shows 50 of thousands."""

    def __init__(self, first: list[Case], side: Side, rest: Judged) -> None:
        self._first, self._side, self._rest = first, side, rest

    def __len__(self) -> int:
        return len(self._first) + len(self._rest.rows)

    def __getitem__(self, index: Any) -> Any:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            return self[wanted : wanted + 1][0]
        if wanted.step != 1:
            return list(self)[index]
        later = slice(*(max(end - len(self._first), 0) for end in (wanted.start, wanted.stop)))
        return self._first[wanted.start : wanted.stop] + make_cases(self._side, self._rest.take(later))

    def __iter__(self) -> Iterator[Case]:
        return chain.from_iterable(_batches(self))


def _batches(cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    return (cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH))


def to_json(comparison: Mapping[str, Any]) -> bytes:
    """A batch at a time, and joined once: copying the megabytes again would take as long as writing them."""
    rest = {name: value for name, value in comparison.items() if name != "cases"}
    parts = [part for batch in _batches(comparison["cases"]) for part in (b",", orjson.dumps(batch)[1:-1])]
    return b"".join([orjson.dumps(rest)[:-1], b',"cases":[', *parts[1:], b"]}"])
