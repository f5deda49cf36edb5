"""How often verdicts and change points are right, beside other rules.

    pip install asv && pip install --no-deps apache-otava  # Otava pins an older NumPy
    python -m benchmarks.regressions RUNS.jsonl.gz [--series FOLDER]

RUNS holds at least 40 runs of unchanged cases. FOLDER holds Perfherder's series, if you have them.
"""

import argparse
import json
import math
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from asv.step_detect import detect_steps
from otava.analysis import compute_change_points
from otava.series import AnalysisOptions
from scipy import stats

from warpboard.importers import import_file
from warpboard.regression.changes import find_changes
from warpboard.regression.documents import compare_documents
from warpboard.regression.thresholds import smallest_change
from warpboard.summary import summarise

COMPARED = 20
# A change point counts as found this many runs from the true one.
MARGIN = 2


def samples_of(run):
    return [result.metrics["time"].samples for result in run.results]


def slowed(run, cases, factor):
    run = run.model_copy(deep=True)
    for case in cases:
        metric = run.results[case].metrics["time"]
        metric.samples, metric.value = [sample * factor for sample in metric.samples], metric.value * factor
    return run


def medians(runs):
    return np.array([[result.metrics["time"].value for result in run.results] for run in runs])


def ours(past, new):
    return {
        case["position"]
        for case in compare_documents(past, [new], {})["cases"]
        if case["verdict"] == "slower"
    }


def u_test(past, new):
    pairs = zip(samples_of(new), samples_of(past[-1]), strict=True)
    chances = np.array([stats.mannwhitneyu(*pair).pvalue for pair in pairs])
    return set(np.flatnonzero((chances < 0.05) & (medians([new])[0] > medians(past)[-1])))


def past_changes(past, new):
    changes = np.diff(np.log(medians([*past, new])), axis=0)
    low, high = np.quantile(np.abs(changes[:-1]), [0.25, 0.75], axis=0)
    return set(np.flatnonzero(changes[-1] > high + 3 * (high - low)))


def z_score(past, new):
    history = medians(past)
    return set(np.flatnonzero(medians([new])[0] > history.mean(0) + 5 * history.std(0, ddof=1)))


RULES = {
    "Warpboard": ours,
    "U test on samples, p < 0.05": u_test,
    "Q3 + 3 IQR of past changes": past_changes,
    "z above 5 against history": z_score,
}


def verdicts(runs, draws):
    print("| Rule | Unchanged runs failed | +2% caught | +5% caught |\n|---|--:|--:|--:|")
    count = len(runs[0].results)
    for name, rule in RULES.items():
        random, failed, caught = np.random.default_rng(0), 0, {1.02: [], 1.05: []}
        for index in range(len(runs) - COMPARED, len(runs)):
            failed += bool(rule(runs[:index], runs[index]))
            for factor, shares in caught.items():
                for _ in range(draws):
                    # Five disjoint fifths, so that every case is slowed equally often.
                    for cases in np.array_split(random.permutation(count), 5):
                        found = rule(runs[:index], slowed(runs[index], cases, factor))
                        shares.append(len(found & set(cases)) / len(cases))
        print(
            f"| {name} | {failed} of {COMPARED} | {np.mean(caught[1.02]):.0%} | {np.mean(caught[1.05]):.0%} |"
        )


def our_changes(values):
    found = find_changes(np.log([values]), [smallest_change(None)], [[]])
    return [change.start for change in found.get(0, [])]


def otava_changes(values, least=0.0):
    defaults = AnalysisOptions()
    found, _ = compute_change_points(list(values), defaults.window_len, defaults.max_pvalue, least)
    return [change.index for change in found]


def asv_changes(values):
    return [step[0] for step in detect_steps(list(values))[1:]]


def asv_changes_over(values, least=0.01):
    steps = detect_steps(list(values))
    return [new[0] for old, new in pairwise(steps) if abs(math.log(new[2] / old[2])) > least]


DETECTORS = {
    "Warpboard": our_changes,
    "Otava": otava_changes,
    "Otava, over 1%": lambda values: otava_changes(values, 0.01),
    "asv": asv_changes,
    "asv, over 1%": asv_changes_over,
}


def near(found, step):
    return step is not None and any(abs(start - step) <= MARGIN for start in found)


def change_points(runs):
    """Every case once unchanged, and once with each step at a random run. All get the same trimmed means."""
    steady = np.array([[summarise(samples).trimmed_mean for samples in samples_of(run)] for run in runs]).T
    random, sizes = np.random.default_rng(0), (1.02, 1.05, 1.1)
    trials = [(values, None, None) for values in steady]
    for size in sizes:
        for values in steady:
            step = int(random.integers(10, len(values) - 10))
            trials.append((np.concatenate([values[:step], values[step:] * size]), step, size))
    print(
        "\n| Detector | Precision | Recall +2% | +5% | +10% | Unchanged flagged | Delay, runs | ms a series |"
    )
    print("|---|" + "--:|" * 7)
    for name, detect in DETECTORS.items():
        detect(trials[-1][0])
        began = time.process_time()
        found = [detect(values) for values, _, _ in trials]
        spent = (time.process_time() - began) / len(trials)
        hits = [near(starts, step) for starts, (_, step, _) in zip(found, trials, strict=True)]
        recalls = np.reshape(hits, (-1, len(steady)))[1:].mean(1)
        # The runs at the new level that it takes for the step to be reported.
        delays = [
            next(end - step for end in range(step + 1, len(values) + 1) if near(detect(values[:end]), step))
            for hit, (values, step, _) in zip(hits, trials, strict=True)
            if hit
        ]
        shares = " | ".join(f"{share:.0%}" for share in (sum(hits) / sum(map(len, found)), *recalls))
        flagged = sum(map(bool, found[: len(steady)]))
        print(
            f"| {name} | {shares} | {flagged} of {len(steady)} | {np.mean(delays):.1f} | {1e3 * spent:.2f} |"
        )


def real_series(folder):
    """Perfherder's own alerts are no ground truth, so this shows agreement only."""
    alerts = json.loads((folder / "expected_timestamps.json").read_text())
    names = ("Warpboard", "Otava", "asv")
    print(f"\n| Series | Runs | Perfherder's alerts | {' | '.join(names)} |\n|---|--:|--:|--:|--:|--:|")
    for series, moments in alerts.items():
        rows = sorted(
            json.loads((folder / f"{series}.json").read_text())["test_runs"], key=lambda row: row[2]
        )
        times, values = [row[2] for row in rows], [row[3] for row in rows]
        cells = []
        for name in names:
            found = DETECTORS[name](values)
            agreed = sum(any(abs(start - times.index(moment)) <= 10 for start in found) for moment in moments)
            cells.append(f"{len(found)} ({agreed})")
        print(f"| {series} | {len(rows)} | {len(moments)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", type=Path)
    parser.add_argument("--series", type=Path)
    parser.add_argument("--draws", type=int, default=1)
    arguments = parser.parse_args()
    recorded = import_file(arguments.runs)
    verdicts(recorded, arguments.draws)
    change_points(recorded)
    if arguments.series:
        real_series(arguments.series)
