from tests.accessibility import assert_accessible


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
