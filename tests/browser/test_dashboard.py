import json
import struct
from xml.etree import ElementTree

import pytest

from tests.accessibility import assert_accessible
from tests.support import Server, make_result, make_run, warpboard

MARKUP = "<b>x</b> &amp; </script><img src=//a.invalid> %{y}"
VIEWS = ("/", "/explore", "/devices", "/offload", "/scaling", "/winners", "/roofline")


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("examples"), "--examples") as server:
        yield server


def drawn(page):
    page.wait_for_selector("main:not([aria-busy]) .chart[data-drawn]")


def legend(page):
    drawn(page)
    return page.locator(".key").first.locator("button span").all_text_contents()


def two_variants(name="mine", **fields):
    return [
        make_result(time=[n * time, n * time * 1.1], variant=variant, params={"n": n}, baseline="vendor")
        | fields
        for variant, time in (("vendor", 1), (name, 2))
        for n in (1, 2, 4)
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 390)])
def test_every_view_draws_and_is_accessible(page, examples, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 860})
    examples.sign_in(page)
    point = examples.api.get("/views/explore?benchmark=hgemm&table=results").json()[0]
    for path in (*VIEWS, point["path"], "/runs", f"/runs/{point['run_id']}"):
        assert page.goto(examples.url + path).ok
        if path in (*VIEWS, point["path"]):
            drawn(page)
            assert page.locator(".chart .point").count()
        assert_accessible(page)


def test_controls_live_in_the_address_and_a_point_leads_to_its_samples(page, server):
    server.api.post("/runs", json=make_run(*two_variants(reproduce="warpboard run again")))
    server.sign_in(page)
    page.click("nav >> text=Explore")
    page.select_option("#control-y", "baseline")
    page.wait_for_selector("text=Speed as a share of vendor by n")
    page.focus("#control-variant summary")
    for key in ("Enter", "Tab", "Space"):
        page.keyboard.press(key)
    assert legend(page) == ["mine"]
    assert page.evaluate("document.activeElement.value") == "mine"
    assert page.url.endswith("/explore?suite=default&benchmark=copy&y=baseline&variant=mine")
    page.reload()
    assert legend(page) == ["mine"]
    page.go_back()
    page.wait_for_selector(".key >> text=vendor")
    assert page.input_value("#control-y") == "baseline"

    page.click(".key >> text=vendor")
    page.wait_for_selector(".chart .point >> nth=3", state="detached")
    page.locator(".chart .point").last.click(force=True, delay=100)
    page.wait_for_url("**/results/5")
    assert "warpboard run again" in page.inner_text("main")
    drawn(page)


def test_names_stay_text_in_pages_labels_and_exports(page, server):
    run = make_run(*two_variants(MARKUP, suite=MARKUP, benchmark=MARKUP), tags={MARKUP: MARKUP})
    run["devices"]["gpu0"]["name"] = MARKUP
    server.api.post("/runs", json=run)
    server.sign_in(page)
    for path in (*VIEWS, "/runs", f"/runs/{run['id']}", f"/runs/{run['id']}/results/3", "/explore"):
        page.goto(server.url + path)
        assert page.locator("main img, main b").count() == 0
    assert legend(page) == ["vendor", MARKUP]
    page.locator(".chart .point").last.hover(force=True)
    assert MARKUP in page.text_content(".hovertext")

    def saved(button):
        with page.expect_download() as download:
            page.locator(f"main >> text='{button}'").first.click()
        return download.value.path().read_bytes()

    assert struct.unpack(">I", saved("PNG")[16:20]) == (2400,)
    assert MARKUP in list(ElementTree.fromstring(saved("SVG")).itertext())
    assert MARKUP.encode() in saved("CSV")
    page.click("text='JSON'")
    assert json.loads(page.inner_text("pre"))["subject"] == f"{MARKUP} / {MARKUP}"


def test_a_run_is_tagged_annotated_found_and_deleted(page, server):
    for run_id in ("one", "two"):
        server.api.post("/runs", json=make_run(id=run_id))
    server.sign_in(page)
    page.goto(f"{server.url}/runs/one")
    page.fill("#note", "Bad fan")
    page.fill("#tag", "rack=7")
    page.keyboard.press("Enter")
    page.wait_for_selector("#tags .badge >> text=rack=7")
    page.click("text=Save note")
    page.wait_for_selector("#toast >> text=Saved")
    page.click("nav >> text=Runs")
    page.fill("#search", "rack=7 fan")
    page.keyboard.press("Enter")
    page.wait_for_selector("#runs tbody tr >> nth=1", state="detached")
    page.click("#runs a")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("text='Delete'")
    page.wait_for_url("**/runs")
    assert [run["id"] for run in server.api.get("/runs").json()["items"]] == ["two"]


def test_removing_the_examples_leaves_the_next_step(page, home):
    with Server(home, "--examples") as server:
        server.sign_in(page)
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("text=Remove the examples")
        page.wait_for_selector("text=No results yet")
        assert_accessible(page)
        for path in (*VIEWS, "/runs"):
            page.goto(server.url + path)
            assert page.inner_text(".empty pre").startswith("warpboard run")


def test_a_report_needs_no_server(page, examples, tmp_path, monkeypatch):
    results, out = tmp_path / "results.jsonl", tmp_path / "report.html"
    results.write_text(json.dumps(make_run(*two_variants(MARKUP))))
    assert warpboard("report", results, "--out", out).returncode == 0
    page.goto(out.as_uri())
    assert legend(page) == ["vendor", MARKUP]
    assert page.locator("a:not([href^='#'])").count() == 0
    assert_accessible(page)

    monkeypatch.setenv("WARPBOARD_TOKEN", examples.token)
    assert warpboard("report", "--server", examples.url, "--suite", "octree", "--out", out).returncode == 0
    page.goto(out.as_uri())
    drawn(page)
    assert "edge_offset" in page.inner_text("main")
    assert "hgemm" not in page.inner_text("main")
    refused = warpboard("report", "--server", examples.url, "--suite", "none", "--out", out)
    assert (refused.returncode, "nothing to report" in refused.stderr) == (2, True)
