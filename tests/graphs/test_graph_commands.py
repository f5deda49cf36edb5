import json
import re

import pytest
import yaml

from tests.graphs.segments import segment_run
from tests.support import make_result, measured, warpboard
from warpboard.graphs.graph500 import output_block
from warpboard.importers import import_file


def saved(folder, *runs):
    (folder / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
    return folder / "runs.jsonl"


def plans(*arguments):
    done = warpboard("plan", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["plan"] for line in done.stdout.splitlines()]


def test_a_plan_is_set_against_the_best_single_device(tmp_path):
    file = saved(tmp_path, segment_run(), segment_run("sssp_segment", transfer=0.002))
    text = warpboard("plan", file).stdout
    assert "Predicted for 2 measured levels: 10.0 ms\n" in text
    assert "Sharing among 2 devices is 1.800× as fast as Test GPU alone." in text
    assert "Test GPU alone is best." in text
    (plan,) = plans(file, "--benchmark", "bfs", "--device", "gpu=3")
    assert (plan["seconds"], plan["counts"]) == (pytest.approx(0.008), {"Test GPU": 3})


def test_a_plan_comes_from_the_server_too(server):
    older, newer = segment_run(scale=10), segment_run(scale=11, transfer=1.0)
    for run in (older, newer):
        server.api.post("/runs", json=run).raise_for_status()
    assert [plan["seconds"] for plan in plans()] == pytest.approx([0.010, 0.018])
    assert plans(newer["id"]) == plans("--param", "scale=11")


def test_exported_yaml_imports_to_the_same_plan(tmp_path):
    file = saved(tmp_path, segment_run(), segment_run("sssp_segment"))
    assert warpboard("segments", file, "--out", tmp_path / "yaml").returncode == 0
    (warp,) = (tmp_path / "yaml").rglob("epoch1_bfs_gpu_warp*.yaml")
    content = yaml.safe_load(warp.read_text())
    assert content["config"] == {"device": "Test GPU", "kernel": "bfs_gpu_warp", "blocks": 64, "threads": 256}
    facts = {"start": 0, "end": 10, "avg_deg": 6e5, "min_deg": 1, "max_deg": 10**6, "num_edges": 6 * 10**6}
    assert content["results"][0]["segments"][0] == facts | {"millis": 2, "gteps": 1.5}
    for measured_plan, imported in zip(plans(file), plans(tmp_path / "yaml"), strict=True):
        assert imported["assignments"] == measured_plan["assignments"]
        assert imported["notes"] == ["Transfers were not measured on Test GPU, and count as free."]


def spoiled(change):
    run = segment_run("sssp_segment")
    for result in run["results"]:
        change(result)
    return run


@pytest.mark.parametrize(
    ("run", "arguments", "cause"),
    [
        (segment_run(), ["--device", "V100"], "names no device"),
        (segment_run(), ["--device", "test"], "names several devices"),
        (segment_run(), ["--param", "scale=9"], "there are: bfs segments=3"),
        (spoiled(lambda it: it.update(status="wrong")), [], "no segment results"),
        (spoiled(lambda it: it["params"].update(segments=4)), [], "only 3 of the 4 segments"),
        (spoiled(lambda it: it["info"].update(end=len(it["device"]))), [], "its own --param graph=NAME"),
    ],
)
def test_what_cannot_be_planned_is_refused(tmp_path, run, arguments, cause):
    done = warpboard("plan", saved(tmp_path, run), *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_measured_results_plan_and_print_as_graph500(tmp_path):
    run = measured("graph", "--param", "scale=8", "--param", "roots=graph500", "--iterations", 1)
    file = saved(tmp_path, run)
    assert len(plans(file)) == 2
    (tmp_path / "block.txt").write_text(warpboard("graph500", file, "--variant", "cpu-direction").stdout)
    ((imported,),) = (run.results for run in import_file(tmp_path / "block.txt"))
    (ours,) = (result for result in run["results"] if result["variant"] == "cpu-direction")
    assert imported.params.items() >= ours["params"].items()
    for name in ("time", "edges_rate", "construction"):
        assert imported.metrics[name].value == pytest.approx(ours["metrics"][name]["value"], rel=1e-5)
    assert warpboard("graph500", file, "--variant", "none").returncode == 2


@pytest.mark.parametrize("search", ["bfs", "sssp"])
def test_the_block_has_the_reference_programs_statistics(corpus, search):
    log = (corpus / "inputs/graph500/akrr-v3-bfs-sssp.txt").read_text()
    times = [float(time) for time in re.findall(rf"\nTime for {search.upper()} \d+ is (\S+)", log)]
    point = make_result(search, times, variant="reference", status="ok", params={"scale": 23, "degree": 16})
    point["metrics"]["edges"] = {"samples": [134213828] * 64}
    theirs, ours = (
        dict(re.findall(r"^(\w[\w ]+:[ !]+)(\S+)", text, re.MULTILINE)) for text in (log, output_block(point))
    )
    del ours[next(name for name in ours if "mpi" in name)]
    assert len(ours) == 24
    assert {name: float(value) for name, value in ours.items()} == pytest.approx(
        {name: float(theirs[name]) for name in ours}, rel=1e-4
    )
