"""Every format, as people save it, as its tool writes any values, and damaged."""

import csv
import gzip
import io
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tests.importers.samples import CONSOLE_HEADER, CSV_HEADER, SAMPLES, gbench, imported, results, value
from warpboard.errors import InputError
from warpboard.importers.formats import FORMATS
from warpboard.importers.quantities import Numbers
from warpboard.importers.rules import Rule

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no last newline": str.rstrip,
    "pasted page": lambda text: f"Sign in\nFork 1\n54 lines (53 loc) · 4.54 KB\n1\n2\n3\n{text}",
    "prompt": lambda text: f"$ ./bench --size 4, please\n{{'lr': 0.1}}\n\n{text}",
    "CI log": lambda text: "".join(f"2026-01-02T03:04:05.1234567Z {line}\n" for line in text.splitlines()),
    "fenced": lambda text: f"```text\n{text}\n```\n",
    "colour": lambda text: "".join(f"\x1b[0;32m{line}\x1b[m\n" for line in text.splitlines()),
}
WORDS = st.text("abcXYZ_", min_size=1, max_size=6).map("k{}".format)
TIMES = st.floats(1e-3, 9e5).map(lambda number: round(number, 4))
CASES = st.dictionaries(st.tuples(WORDS, st.integers(0, 2**40)), TIMES, min_size=1, max_size=6)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_detected_and_read_however_it_was_saved(name):
    clean = imported(SAMPLES[name])
    assert (clean.format, value(clean.runs[0].results[0])) == (name, approx(2.5e-3))
    for way, save in SAVED.items():
        assert imported(save(SAMPLES[name])).runs == clean.runs, way


@pytest.mark.parametrize(
    "name", [name for name in FORMATS if "{\n" not in SAMPLES[name] and "yaml" not in name]
)
def test_log_lines_between_rows_change_nothing(name):
    noisy = "".join(f"{line}\n[W] cache is cold\n" for line in SAMPLES[name].splitlines())
    assert imported(noisy).runs == imported(SAMPLES[name]).runs


@pytest.mark.parametrize("name", [name for name in FORMATS if name.endswith("-csv")])
def test_a_tools_csv_after_a_spreadsheet_has_rearranged_it(name):
    rows = [row for row in csv.reader(io.StringIO(SAMPLES[name])) if len(row) > 1]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(
        [re.sub(r"(?<=\d)\.(?=\d+$)", ",", cell) for cell in reversed(row)] for row in rows
    )
    assert results(text.getvalue()) == results(SAMPLES[name])


def test_other_encodings_are_refused_with_the_line():
    with pytest.raises(InputError, match="line 2 is not UTF-8"):
        imported("kernel,time\na,2 µs\n".encode("cp1252"))


@pytest.mark.parametrize("name", FORMATS)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, data):
    text = SAMPLES[name]
    debris = st.sampled_from(
        ["", "\n", '"', ",", "|", "-", "0", "9" * 30, "1e999", "nan", "null", "[]", "\0", "²"]
    )
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = (
            text[:start] + data.draw(debris) + text[start + data.draw(st.sampled_from([0, 1, 4, 30, 999])) :]
        )
    with suppress(InputError):
        assert all(run.results for run in imported(text).runs)


@pytest.mark.parametrize(
    "name", [name for name in FORMATS if name.endswith(("-csv", "-table", "-log", "yaml"))]
)
@given(time=st.integers(1, 10**6).map(lambda number: number / 100))
def test_any_time_comes_through(name, time):
    before, after, expected = {
        "hgemm-log": ("800 ", f"{time} ", 2 / time),
        "ncu-csv": ('"3.00"', f'"{time:,.2f}"', (2 + time) / 2e3),
    }.get(name, ("2.5", str(time), time / 1e3))
    assert value(results(SAMPLES[name].replace(before, after))[0]) == approx(expected)


@given(cases=CASES)
def test_googles_three_reporters_agree(cases):
    rows = [(f"{word}/{n}", time, "us") for (word, n), time in cases.items()]
    console = CONSOLE_HEADER + "".join(f"{name} {time} us {time} us 9\n" for name, time, _ in rows)
    table = "\n".join([CSV_HEADER, *(f'"{name}",9,{time},{time},us,,,,,' for name, time, _ in rows)])
    assert results(gbench(*rows)) == results(console) == results(table)
    assert {(r.benchmark, r.params["arg0"]): value(r) * 1e6 for r in results(table)} == approx(cases)


@given(
    cases=CASES,
    delimiter=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    order=st.permutations(range(3)),
)
def test_a_table_comes_through_in_any_dialect_and_column_order(cases, delimiter, mark, order):
    rows = [(word, n, f"{time:.4f}".replace(".", mark)) for (word, n), time in cases.items()]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [row[i] for i in order] for row in [("name", "n", "ms"), *rows]
    )
    assert {(r.benchmark, r.params["n"]): value(r) * 1e3 for r in results(text.getvalue())} == approx(cases)


@given(number=st.floats(-1e12, 1e12), marks=st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_with_any_separators(number, marks):
    text = f"{number:,.2f}".translate(str.maketrans(",.", marks))
    assert Numbers([(1, text)], ",", None).read(text, 1, "x") == float(f"{number:.2f}")


@given(benchmark=WORDS, variant=WORDS, n=st.integers(0, 2**40))
def test_a_rule_takes_a_name_apart_as_it_was_put_together(benchmark, variant, n):
    result = {
        "suite": "s",
        "benchmark": "b",
        "variant": "v",
        "params": {},
        "original_name": f"{benchmark}<{variant}>/{n}",
    }
    assert Rule("{benchmark}<{variant}>/{n}").apply(result)
    assert (result["benchmark"], result["variant"], result["params"]) == (benchmark, variant, {"n": n})
