from tests.accessibility import assert_accessible


def test_a_new_worker_appears_without_a_reload(page, server):
    server.sign_in(page)
    page.goto(f"{server.url}/workers")
    offer = {"name": "lab", "device": {"name": "Card"}, "suites": ["gemm"], "lease_seconds": 60}
    server.api.post("/workers", json=offer).raise_for_status()
    page.wait_for_selector("#workers td >> text=Card")


def test_the_theme_is_remembered_and_signing_out_ends_the_session(page, server):
    server.sign_in(page)
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.click("#theme")
    page.reload()
    assert page.evaluate(background) != light
    page.click("text=Sign out")
    page.wait_for_url("**/signin")
    assert_accessible(page)
    assert page.goto(f"{server.url}/runs").status == 401
