"""Prints what was timed as Markdown: first the tables of docs/speed.md, then the rest."""

from collections import defaultdict

import numpy as np

_RUNS = "compare?base={earlier}&new={run}"
_WHOLE_RUN = "compare?base=branch:main&new={whole}"
_EXPLORE = "/explore?suite={suite}&benchmark={benchmark}"
#: By the title of a table, the label of each thing in it.
PUBLISHED = {
    "REST": {
        f"GET /api/v1/{path}": label
        for path, label in {
            "runs/{run}": "One run",
            "runs/{run}?samples=true": "One run with its samples",
            "runs/{whole}": "A run of every suite",
            "runs": "The list of runs",
            "runs?q=nowhere": "A search that finds nothing",
            "history?{case}&device={device}": "A case's history on one device",
            "history?{case}": "A case's history on all devices",
            "history?benchmark={benchmark}": "A page of a benchmark's histories",
            "history?benchmark={benchmark}&device={device}": "The same on one device",
            _RUNS: "Two runs compared, with verdicts",
            "compare?base=branch:main&new={run}": "A run against a branch",
            _WHOLE_RUN: "A run of every suite against a branch",
            "regressions": "Change points",
            "results": "A page of latest results",
        }.items()
    },
    "Page": {
        f"GET {path}": label
        for path, label in {
            "/": "Overview",
            _EXPLORE: "Explore, a benchmark on all devices",
            _EXPLORE + "&branch={branch}": "The same on another branch",
            **{
                f"/{name}?suite={{suite}}": f"{name.title()}, one suite"
                for name in ("devices", "offload", "scaling", "winners", "roofline")
            },
            "/runs/{run}": "One run",
            "/runs/{whole}": "A run of every suite",
            "/runs/{run}/results/{position}": "One result",
            f"/{_RUNS}": "Compare, one suite",
            f"/{_WHOLE_RUN}": "Compare, every suite",
            "/history?benchmark={benchmark}": "History",
            "/regressions": "Regressions",
        }.items()
    },
    "Command or write": {
        "warpboard --help": "`warpboard --help`",
        "warpboard devices": "`warpboard devices`, like most that only ask the server",
        "warpboard import new.json": "`warpboard import`, 200 results",
        "warpboard compare {earlier} {run}": "`warpboard compare`, two runs",
        "warpboard compare branch:main {whole}": "`warpboard compare`, every suite",
        "warpboard report --suite {suite}": "`warpboard report`, one suite",
        "warpboard list": "`warpboard list`",
        "warpboard run {task}": "`warpboard run`, a CPU variant at 3 sizes",
        "warpboard worker": "`warpboard worker`, until it is ready",
        "warpboard job submit {task} --wait": "`warpboard job submit --wait`, that run on that worker",
        "warpboard export": "`warpboard export`; of the large store, a tenth",
        "warpboard restore": "`warpboard restore`, likewise",
        "DELETE /api/v1/runs/{newest}": "Deleting a run that the charts show",
        "PUT /api/v1/runs/{run}/devices/{label}": "Moving a run to another device",
    },
}


class Report:
    """Facts and timings by name, with a column for each store."""

    def __init__(self):
        self._facts, self._seconds = defaultdict(dict), defaultdict(lambda: defaultdict(list))

    @property
    def timed(self):
        return list(self._seconds)

    def state(self, store, facts):
        for name, value in facts.items():
            self._facts[name][store] = value

    def record(self, store, name, seconds):
        self._seconds[name][store].append(seconds)

    def print(self):
        timings = {
            name: {store: _spread(seconds) for store, seconds in row.items()}
            for name, row in self._seconds.items()
        }
        self._print_table("", self._facts)
        for title, labels in PUBLISHED.items():
            rows = {label: timings.pop(name) for name, label in labels.items() if name in timings}
            self._print_table(f"{title}, ms", rows)
        self._print_table("The rest, ms", {f"`{name}`": row for name, row in timings.items()})

    def _print_table(self, title, rows):
        if rows:
            stores = list(dict.fromkeys(store for cells in rows.values() for store in cells))
            print(f"\n| {title} | {' | '.join(stores)} |\n|---|{'--:|' * len(stores)}")
            for name, cells in rows.items():
                print(f"| {name} | {' | '.join(cells.get(store, '') for store in stores)} |", flush=True)


def _spread(seconds):
    """The median and, of ten or more, the 95th percentile."""
    figures = np.percentile(seconds, [50, 95] if len(seconds) >= 10 else [50]) * 1e3
    return " / ".join(f"{ms:.1f}" if ms < 10 else f"{ms:,.0f}" for ms in figures)
