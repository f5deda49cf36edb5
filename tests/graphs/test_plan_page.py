import csv
import io
import zipfile

import pytest

from tests.accessibility import assert_accessible
from tests.graphs.segments import segment_run


def test_the_api_gives_timings_winners_and_the_plan(api):
    assert api.get("/plan").status_code == 404
    for run in (segment_run(), segment_run("sssp_segment", graph="../x")):
        api.post("/runs", json=run).raise_for_status()
    view = api.get("/plan").json()
    assert view["studies"] == ["bfs segments=3", "sssp graph=../x segments=3"]
    winners = [(row["kernel"], row["gteps"]) for row in view["timings"] if row["winner"]]
    assert winners == [("warp", 1.5), ("warp", 1.0), ("thread", 0.75)] * 2
    assert view["plan"]["speedup"] == pytest.approx(1.8)

    query = {"study": view["studies"][1], "count.Test <b>CPU</b>": 0}
    assert api.get("/plan", params=query).json()["plan"]["verdict"] == "Test GPU alone is best"
    rows = csv.DictReader(
        io.StringIO(api.get("/plan", params=query | {"format": "csv", "table": "assignments"}).text)
    )
    assert [row["kernel"] for row in rows] == ["warp", "warp", "thread"]
    archive = zipfile.ZipFile(io.BytesIO(api.get("/plan", params=query | {"format": "yaml"}).content))
    assert "sssp_graph_x_segments_3/Test_GPU/sssp_gpu_warp_64_256.yaml" in archive.namelist()
    assert (
        api.get("/plan", params=query | {"count.Test GPU": 0}).json()["problem"]
        == "choose at least one device"
    )
    assert api.get("/plan", params={"count.Test GPU": "many"}).status_code == 422
    assert api.get("/plan", params={"study": "other"}).status_code == 404


def test_the_page_charts_each_epoch_and_plans_again_for_other_devices(page, server):
    server.sign_in(page)
    page.goto(f"{server.url}/plan")
    assert "No segment results yet" in page.inner_text("main")
    server.api.post("/runs", json=segment_run()).raise_for_status()
    page.reload()
    page.wait_for_function("document.querySelectorAll('.chart[data-drawn]').length === 3")
    assert "1.800× as fast as Test GPU alone" in page.inner_text("#verdict")
    assert page.locator(".bartext", has_text="★").count() == 6
    assert "Test <b>CPU</b>" in page.inner_text("#assignments")
    assert_accessible(page)
    page.get_by_label("Test <b>CPU</b>").select_option("0")
    page.wait_for_selector("#verdict:has-text('Test GPU alone is best')")
