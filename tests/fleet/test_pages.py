import re

from playwright.sync_api import expect

from tests.accessibility import assert_accessible
from tests.support import wait_for


def test_add_a_worker_and_follow_a_job(page, server, start_worker):
    server.sign_in(page)
    page.goto(f"{server.url}/workers")
    page.fill("[name=name]", "<b>lab</b>")
    page.click("text=Make a token")
    page.wait_for_selector("#made:visible")
    assert_accessible(page)
    server.token = re.search(r"WARPBOARD_TOKEN=(\S+)", page.locator("pre").first.inner_text())[1]
    worker = start_worker(server, "lab")
    wait_for(lambda: server.api.get("/workers").json()["items"])

    page.goto(f"{server.url}/jobs")
    page.select_option("[name=suite]", "nap")
    page.fill("[name=params]", "seconds=1000")
    page.click("button:text('Queue')")
    page.wait_for_selector("progress")
    assert_accessible(page)
    page.click("button:text('Cancel')")
    expect(page.locator("#queue")).to_contain_text("cancelled")
    page.select_option("[name=suite]", "nap")
    page.select_option("[name=device]", label="One of each kind")
    page.click("button:text('Queue')")
    page.click("text=Open the run")
    expect(page.locator("main")).to_contain_text("sleep")

    page.goto(f"{server.url}/tokens")
    assert_accessible(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("tr", has_text="<b>lab</b>").get_by_text("Revoke").click()
    assert worker.wait(60) == 2
