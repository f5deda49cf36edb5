import pytest
from playwright.sync_api import expect

from tests.accessibility import assert_accessible
from tests.regression.histories import Recorder, changed

SLOW = {0: 1.2, 1: 1.04, 2: 0.9}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def lab(server, page):
    recorder = Recorder(server.api)
    recorder.record(10, environment={"driver": "550"}, each={"variant": MARKUP})
    server.sign_in(page)
    return recorder


def test_a_regression_leads_to_its_history_and_can_be_acknowledged(server, page, lab):
    lab.record(2, SLOW, environment={"driver": "560"}, each={"variant": MARKUP})
    page.goto(f"{server.url}/regressions")
    expect(page.locator("tbody tr")).to_have_count(3)
    for text in (MARKUP, "c010..c011", "driver 550 → 560"):
        expect(page.locator("tbody tr").first).to_contain_text(text)
    assert_accessible(page)

    page.locator("tbody a").first.click()
    expect(page.locator(".chart[data-drawn]")).to_have_count(1)
    expect(page.locator("#changes tbody tr")).to_contain_text("slower")
    assert_accessible(page)
    page.locator("[name='param.n']").select_option("")
    expect(page.locator(".chart[data-drawn]")).to_have_count(6)

    page.goto(f"{server.url}/regressions")
    page.get_by_role("button", name="Acknowledge", exact=True).first.click()
    expect(page.get_by_role("button", name="Undo")).to_have_count(1)
    page.get_by_label("Note").fill("new driver")
    page.get_by_role("button", name="Acknowledge all").click()
    expect(page.get_by_text("No open changes")).to_be_visible()
    assert changed(lab.try_out(SLOW, each={"variant": MARKUP})) == {}


def test_the_newest_run_is_compared_filtered_and_accepted(server, page, lab):
    lab.record(1, SLOW, environment={"driver": "560"}, each={"variant": MARKUP})
    page.goto(f"{server.url}/compare")
    expect(page.locator("#headline")).to_contain_text("Failed: 2 slower")
    expect(page.locator("#environment")).to_contain_text("560")
    expect(page.locator("#cases tbody tr").first).to_contain_text(f"{MARKUP} n=0")
    page.wait_for_selector(".chart[data-drawn]")
    assert_accessible(page)

    page.get_by_label("Filter").fill("slower")
    page.keyboard.press("Enter")
    expect(page.locator("#cases tbody tr")).to_have_count(2)
    page.get_by_role("button", name="Accept 2 changed").click()
    expect(page.locator("#toast")).to_contain_text("baseline")
    assert changed(lab.try_out(SLOW, each={"variant": MARKUP})) == {2: "faster"}


def test_an_empty_server_explains_itself(server, page):
    server.sign_in(page)
    for path in ("compare", "history", "regressions"):
        page.goto(f"{server.url}/{path}")
        expect(page.locator(".empty")).to_be_visible()
