"""The manual's commands, links and example document are real, and it covers every command."""

import json
import re
import shlex
from importlib.metadata import metadata

import pytest
import typer.main

from tests.manual import PAGES, README, blocks, lines, spans
from tests.support import ROOT
from warpboard.cli import build

MANUAL = "\n".join(page.read_text() for page in PAGES)
ROOT_COMMAND = typer.main.get_command(build())


def commands_in(text):
    """The words after `warpboard` in each code span and each line of a code block."""
    for line in (*lines(blocks(text)), *spans(text)):
        if found := re.search(r"(?:^|bin/|\$ |run: |- |server )warpboard ([a-z].*)", line.strip(), re.DOTALL):
            yield shlex.split(re.split(r" [|>]| -- ", found[1])[0])


def unknown_words(words):
    command = ROOT_COMMAND
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    if command is ROOT_COMMAND:
        return words[:1]
    known = {name for param in command.params for name in (*param.opts, *param.secondary_opts)} | {"--help"}
    return [word for word in words if word.startswith("--") and word.partition("=")[0] not in known]


def test_a_misspelt_command_would_be_found():
    text = "Try `warpboard rnu` or\n```sh\nwarpboard job submit gemm --wiat  # --ignored\n```\n"
    assert [unknown_words(words) for words in commands_in(text)] == [["--wiat"], ["rnu"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links(page):
    text = page.read_text()
    assert [(words, unknown) for words in commands_in(text) if (unknown := unknown_words(words))] == []
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", text)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)$", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_every_command_and_option_is_in_the_manual():
    def undocumented(command, name):
        if f"warpboard{name}" not in MANUAL:
            yield name
        options = [param.opts[0] for param in command.params if param.opts[0].startswith("--")]
        yield from (f"{name} {option}" for option in options if not re.search(rf"{option}\b", MANUAL))
        for word, inner in getattr(command, "commands", {}).items():
            yield from undocumented(inner, f"{name} {word}")

    assert list(undocumented(ROOT_COMMAND, "")) == []


def test_the_extras_exist():
    named = {*re.findall(r"\.\[(\w+)\]", MANUAL), *re.findall(r"(?:--extra |`(?=\w+` extra))(\w+)", MANUAL)}
    assert {"cuda13", "slurm"} <= named <= set(metadata("warpboard").get_all("Provides-Extra"))


def test_the_readme_links_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README.read_text()] == []


def test_the_example_document_is_stored(api):
    (document,) = blocks((ROOT / "docs/api.md").read_text(), "json")
    assert api.post("/runs", json=json.loads(document)).status_code == 201
