"""The dashboard's views as one HTML file that needs no server."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup

from warpboard.document import Run
from warpboard.errors import InputError

from . import clock
from .database import Database
from .errors import Refusal
from .pages.assets import PLOTLY_FILE
from .rendering import FRONTEND, templates
from .store.ingest import store_run
from .store.points import find_rows
from .store.runs import describe_runs, find_run
from .store.selection import Selection
from .views.library import Library
from .views.params import grouped
from .views.questions import QUESTIONS, answer
from .views.sweeps import has_resource
from .views.transfers import has_transfers
from .views.view import View

MOST_BENCHMARKS, MOST_ROWS, MOST_RUNS = 500, 500, 50
_NEEDS = {"offload": has_transfers, "scaling": has_resource}
_ACROSS_SUITES = ("devices", "roofline")


def _sections(
    library: Library, selection: Selection, names: Sequence[tuple[str, str]]
) -> Iterator[tuple[str, str, View]]:
    """The views that have a chart of what was asked for, each with its name and subject."""
    asked = [] if selection.suites or selection.benchmarks else [(name, selection) for name in _ACROSS_SUITES]
    for suite, own in grouped(names, lambda name: name[0]).items():
        if not selection.benchmarks:
            wide = ("scaling", *_ACROSS_SUITES) if selection.suites else ("scaling",)
            asked += [(name, replace(selection, suites=[suite])) for name in wide]
        for _, benchmark in own:
            narrowed = replace(selection, suites=[suite], benchmarks=[benchmark])
            asked += [(name, narrowed) for name in ("explore", "winners", "offload")]
            asked += [("devices", narrowed)] * bool(selection.benchmarks)
    for name, narrowed in asked:
        shapes = (
            shape for shape in library.shapes if narrowed.admits_benchmark(shape.suite, shape.benchmark)
        )
        if name in _NEEDS and not any(map(_NEEDS[name], shapes)):
            continue
        view = answer(library, name, narrowed)
        # A view that does not suit its subject turns to another.
        on_subject = view.subject == " / ".join((*narrowed.suites, *narrowed.benchmarks))
        unopposed = name == "winners" and len(view.colours) < 2
        if view.charts and view.tables[0].rows and on_subject and not unopposed:
            own_tables = (table for table in view.tables if table.name != "break_even")
            view.tables = [replace(table, page_length=MOST_ROWS) for table in own_tables]
            yield name, view.subject or "All suites", view


def write_report(library: Library, selection: Selection) -> bytes:
    connection = library.connection
    names = [
        (suite, benchmark)
        for suite, benchmark in map(itemgetter("suite", "benchmark"), library.benchmarks)
        if selection.admits_benchmark(suite, benchmark)
        and find_rows(connection, replace(selection, suites=[suite], benchmarks=[benchmark]), 1)[0]
    ]
    if not names:
        raise InputError("no results match, so there is nothing to report")
    if len(names) > MOST_BENCHMARKS:
        raise InputError(
            f"a report holds at most {MOST_BENCHMARKS} benchmarks, not {len(names)}: name a suite or a run"
        )
    sections = list(_sections(library, selection, names))
    run_ids = dict.fromkeys(
        row["run_id"] for name, _, view in sections if name == "explore" for row in view.tables[0].rows
    )
    static = FRONTEND / "static"
    # As part of the text, the five megabytes of plotly.js would take ten times that in copies.
    mark = uuid.uuid4().hex
    parts = templates.get_template("report.html").generate(
        subjects=grouped(sections, lambda section: section[1]),
        questions=QUESTIONS,
        runs=describe_runs(
            connection, [find_run(connection, run_id) for run_id in list(run_ids)[:MOST_RUNS]]
        ),
        written=clock.to_iso(clock.now()),
        style=Markup((static / "style.css").read_text(encoding="utf-8")),
        plotly=mark,
        script=Markup((static / "chart.js").read_text(encoding="utf-8")),
    )
    return b"".join(PLOTLY_FILE.read_bytes() if part == mark else part.encode() for part in parts)


def report_on(runs: Sequence[Run], selection: Selection) -> bytes:
    """A report of runs that no server holds."""
    with TemporaryDirectory() as folder:
        database = Database(str(Path(folder) / "report.db"))
        try:
            database.migrate()
            for run in runs:
                store_run(database, run)
            with database.read() as connection:
                return write_report(Library(connection), selection)
        except Refusal as refusal:
            raise InputError(str(refusal)) from None
        finally:
            database.close()
