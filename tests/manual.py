"""The pages of the manual, and the code in them."""

import re

from tests.support import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(text, language=None):
    return [code for found, code in _FENCED.findall(text) if language in (None, found)]


def spans(text):
    return re.findall(r"`([^`]+)`", _FENCED.sub("", text))


def lines(codes):
    """Without comments, and with continued lines joined."""
    joined = "\n".join(codes).replace("\\\n", " ").splitlines()
    return [code for line in joined if (code := re.sub(r"(^|\s)#.*", "", line).strip())]
