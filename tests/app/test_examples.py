import pytest

from tests.support import make_run
from warpboard.app.examples import example_runs, load_examples
from warpboard.importers import import_file


def test_examples_load_once_keep_their_own_devices_and_stay_removed(api, database):
    api.post("/runs", json=make_run(devices={"gpu0": {"name": "Tesla V100"}}))
    load_examples(database)
    load_examples(database)
    examples = [run for run in api.get("/runs").json()["items"] if run["example"]]
    assert len(examples) == len(list(example_runs()))
    assert all(run["origin"]["credit"] for run in examples)
    labels = [device["label"] for device in api.get("/devices").json()["items"]]
    assert {"Tesla V100", "Tesla V100 (example)", "Orin (example)"} <= set(labels)
    query = {"benchmark": "sort", "variant": "thrust", "param.n": ["1", "5e8"]}
    times = sorted(item["time"] for item in api.get("/results", params=query).json()["items"])
    assert times == pytest.approx([0.048e-3, 0.315746])
    assert api.delete("/examples").json() == {"removed": len(examples)}
    load_examples(database)
    assert len(api.get("/runs").json()["items"]) == 1


def test_the_shipped_figures_are_the_published_ones(corpus):
    v100, orin, *_ = example_runs()
    for shipped, name in ((v100, "v100-float64-offload.txt"), (orin, "orin-octree.txt")):
        (published,) = import_file(corpus / "inputs/published" / name)
        assert shipped.results == published.results
    assert (len(v100.results), len(orin.results)) == (90, 42)
