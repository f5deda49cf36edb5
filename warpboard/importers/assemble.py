"""Makes runs of a reader's rows: repetitions become samples."""

from collections.abc import Iterable
from math import isfinite
from typing import Any

from ..document import Run
from ..errors import InputError
from ..limits import MAX_FIELDS, MAX_RESULTS, MAX_TEXT_LENGTH
from .finish import finish
from .options import ImportOptions
from .report import Report, Row, device
from .upload import Upload

Cases = dict[object, list[Row]]


def _group(rows: Iterable[Row]) -> Cases:
    cases: Cases = {}
    for row in rows:
        # The repr tells true from 1.
        key = (row.device, row.name, row.suite, row.benchmark, row.variant, repr(row.params))
        cases.setdefault(key, []).append(row)
    return cases


def _join_neighbours(reports: list[Report]) -> list[tuple[Report, Cases]]:
    """Tables of one file make one run until a case repeats, or the device or context changes."""
    joined: list[tuple[Report, Cases]] = []
    for report in reports:
        cases = _group(report.rows)
        if joined:
            last, known = joined[-1]
            alike = (last.devices, last.header) == (report.devices, report.header)
            if alike and not any(key in known for key in cases):
                known.update(cases)
                continue
        joined.append((report, cases))
    return joined


def _metrics(rows: list[Row], upload: Upload) -> dict[str, dict[str, Any]]:
    metrics: dict[str, dict[str, Any]] = {}
    for row in rows:
        for name, (unit, value) in row.metrics.items():
            if isinstance(value, list):
                if not (values := [sample for sample in value if isfinite(sample)]):
                    continue
            elif not isfinite(value):
                continue
            elif name not in metrics:
                metrics[name] = {"unit": unit, "value": value}
                continue
            else:
                values = [value]
            metric = metrics.setdefault(name, {"unit": unit, "samples": []})
            if metric["unit"] != unit:
                raise InputError(f"line {row.line}: {name} is in {unit!r} here, and {metric['unit']!r} above")
            if "value" in metric:
                metric["samples"] = [metric.pop("value")]
                if row.line:
                    upload.note("rows that repeat a case are its samples")
            metric["samples"] += values
    if len(metrics) > MAX_FIELDS:
        upload.note(f"each result keeps its first {MAX_FIELDS} metrics; the original file has the rest")
        return dict(list(metrics.items())[:MAX_FIELDS])
    return metrics


def _result(rows: list[Row], upload: Upload) -> dict[str, Any]:
    """A wrong answer spoils the case. A failed repetition is reported, and the others count."""
    good = [row for row in rows if row.status == "ok"]
    bad = None
    if len(good) < len(rows):
        bad = min(rows, key=lambda row: ("wrong", "failed", "skipped", "ok").index(row.status))
    first = bad if bad and (not good or bad.status == "wrong") else good[0]
    result = {
        "suite": first.suite,
        "benchmark": first.benchmark,
        "variant": first.variant,
        "params": first.params,
        "device": first.device,
        "metrics": _metrics(good if first.status == "ok" else [first], upload),
        "original_name": first.name[:MAX_TEXT_LENGTH],
        **first.extra,
    }
    if bad is first:
        result |= {"status": first.status, "message": (first.message or "")[:MAX_TEXT_LENGTH] or None}
    elif bad and bad.status == "failed":
        failed = sum(row.status == "failed" for row in rows)
        message = f"{failed} of {len(rows)} repetitions failed: {bad.message}"[:MAX_TEXT_LENGTH]
        result |= {"message": message, "flags": result.get("flags", {}) | {"failed-repetitions": message}}
        upload.note("some repetitions failed; their cases are flagged, and timed by the others")
    elif not result["metrics"]:
        result |= {"status": "failed", "message": "the file gives no value"}
    return result


def _unknown(label: str) -> dict[str, Any]:
    return device(kind="cpu" if label == "cpu" else None)


def build_runs(reports: list[Report], format_name: str, upload: Upload, options: ImportOptions) -> list[Run]:
    runs = []
    for position, (report, cases) in enumerate(_join_neighbours(reports)):
        if len(cases) > MAX_RESULTS:
            raise InputError(f"it has {len(cases):,} cases, and a run may have {MAX_RESULTS:,}: split it")
        results = [_result(rows, upload) for rows in cases.values()]
        used = dict.fromkeys(result["device"] for result in results)
        document = report.header | {
            "format": 1,
            # Only seeds the id, so that equal tables in one file stay two runs.
            "id": str(position),
            "devices": {label: dict(report.devices.get(label) or _unknown(label)) for label in used},
            "origin": {"format": format_name},
            "results": results,
        }
        runs.append(finish(document, upload, options, [rows[0].line for rows in cases.values()]))
    return runs
