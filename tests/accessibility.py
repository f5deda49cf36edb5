"""Checks a page with axe-core, from Debian's node-axe-core."""

from pathlib import Path

from tests.support import missing

AXE = Path("/usr/share/nodejs/axe-core/axe.min.js")


def assert_accessible(page):
    """No serious or critical finding, and nothing that makes the page scroll sideways."""
    if not AXE.exists():
        missing("node-axe-core is not installed")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((found) => found.violations)")
    serious = [
        f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
    assert serious == [], f"{page.url}: {serious}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} is too wide"
