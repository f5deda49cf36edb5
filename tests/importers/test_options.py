"""Rules, devices, ids and run documents."""

import gzip
import json

import pytest

from tests.importers.samples import SAMPLES, gbench, imported, results
from tests.support import make_run
from warpboard.errors import InputError


@pytest.mark.parametrize(
    ("name", "rule", "label"),
    [
        (
            "BM_Tiled/512",
            "BM_{variant}/{n} -> suite=gemm benchmark=sgemm m={n}",
            "gemm/sgemm Tiled n=512 m=512",
        ),
        ("BM_sort_cub/8/threads:2", "BM_{benchmark}_{variant}", "default/sort cub arg0=8 threads=2"),
        (
            "sum<float>/Size:8/manual_time",
            "{benchmark}<{dtype}>/Size:{n} -> timing=",
            "default/sum default dtype=float n=8",
        ),
        ("copy/f32/8", "copy/{dtype}/{n}", "default/copy default dtype=f32 n=8"),
        ("copy/8", "* -> n={arg0} arg0= variant='my own'", "default/copy my own n=8"),
    ],
)
def test_rules_rename_and_split(name, rule, label):
    (result,) = results(gbench((name, 1, "s")), map=[f"# a comment\nother -> suite=x\n{rule}"])
    assert (result.label, result.original_name) == (label, name)


def test_a_rule_that_matches_nothing_is_named_and_none_merges_rows():
    text = gbench(("a_x", 1, "s"), ("a_y", 2, "s"))
    assert imported(text, map=["b_{variant}"]).notes == ["the rule 'b_{variant}' matched nothing"]
    assert [r.params for r in results(text, map=["{benchmark}_*"])] == [{"name": "a_x"}, {"name": "a_y"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"map": ["plain words"]}, "cannot read the rule"),
        ({"map": ["* -> n={size}"]}, "uses 'size'"),
        ({"param": ["n"]}, "write NAME=VALUE"),
        ({"column": ["nothing=ms"]}, "the headings are"),
        ({"param": ["n=1"]}, "makes one case of 2 different rows"),
        ({"device": "C3"}, "names several devices"),
    ],
)
def test_mistaken_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        imported("gpu,n,ms\nA1,1,1\nA1,2,1\nB2,1,1\n", **options)


def test_the_id_follows_content_and_options_but_not_the_files_name():
    def run_id(text=SAMPLES["table"], **options):
        return imported(text, **options).runs[0].id

    assert run_id() == run_id(name="copy.csv")
    others = [run_id(SAMPLES["table"].replace("2.5", "2.6")), run_id(device="A1"), run_id(commit="abc")]
    assert len({run_id(), *others}) == 4


def test_an_import_says_nothing_of_the_importing_machine():
    (run,) = imported(SAMPLES["table"]).runs
    assert ([device.name for device in run.devices.values()], run.host, run.source) == (
        ["unknown"],
        None,
        None,
    )


def test_a_second_format_in_one_file_is_not_dropped_silently():
    found = imported(SAMPLES["gbench-console"] + SAMPLES["graph500"])
    assert (found.format, "graph500" in found.notes[0]) == ("gbench-console", True)


def test_oversized_input_is_refused():
    with pytest.raises(InputError, match="at most 1,000,000 lines"):
        imported("kernel,ms\n" + "a,1\n" * 1_000_001)
    with pytest.raises(InputError, match="at most 128 MiB"):
        imported(gzip.compress(bytes(2**20)) * 129)


def test_run_documents_keep_their_ids_unless_changed():
    first, second = make_run(), make_run()
    for text in (json.dumps([first, second], indent=2), f"{json.dumps(first)}\n{json.dumps(second)}\n"):
        assert [run.id for run in imported(text, unit="ms").runs] == [first["id"], second["id"]]
    (changed,) = imported(json.dumps(first), suite="mine").runs
    assert (changed.id != first["id"], changed.results[0].suite) == (True, "mine")
    with pytest.raises(InputError, match=r"document 2: .*hots"):
        imported(f"{json.dumps(first)}\n{json.dumps(second | {'hots': 1})}")


def test_a_nul_in_a_name_is_refused_in_plain_words():
    with pytest.raises(InputError, match="should hold no NUL character"):
        imported(gbench(("co\0py", 1, "ns")))
