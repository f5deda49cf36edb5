"""Checks a page with axe-core."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """No serious or critical finding, and nothing that makes the page scroll sideways."""
    violations = Axe().run(page).response["violations"]
    serious = [
        f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
    assert serious == [], f"{page.url}: {serious}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} is too wide"
