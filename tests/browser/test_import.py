from playwright.sync_api import expect

from tests.accessibility import assert_accessible

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_dropped_file_is_previewed_imported_and_its_device_named(server, page):
    server.sign_in(page)
    page.goto(f"{server.url}/import")
    page.evaluate(DROP, ["<b>r.csv", "kernel,n,elapsed\n<img src=x>,8,1.5\n"])
    expect(page.get_by_role("alert")).to_contain_text("has no unit")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    page.get_by_label("Unit").fill("ms")
    expect(page.locator("tbody")).to_contain_text("<img src=x>n=8unknown1.50 ms")
    assert server.api.get("/runs").json()["items"] == []
    assert_accessible(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name="Open run")).to_be_visible()

    page.get_by_role("link", name="Name and merge devices").click()
    expect(page.get_by_role("link", name="<b>r.csv")).to_be_visible()
    page.get_by_label("New name of unknown").fill("Card X")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("New name of Card X").fill("Card & Y")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("group", name="Aliases")).to_contain_text("Card XCard & Y")
    assert_accessible(page)
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_label("New name of Card X")).to_be_visible()
