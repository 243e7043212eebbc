"""Runs every snippet of the README and the manual, a page at a time in a folder of its own.

A `python` block runs, and an `sh` block's `guessgym` lines do. A block with a title is a file.
Other shell lines install things or start servers, and the CI script covers those.
"""

import re
import shlex
import sys
import types
from pathlib import Path

import pytest

from guessgym.envs.core.spec import GAMES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_snippets_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for game in GAMES.values():  # A page may register agents.
        monkeypatch.setitem(vars(game), "added_agents", {})
    module = types.ModuleType("snippets")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for language, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), vars(module))
        elif language == "sh":
            for line in body.replace("\\\n", "").splitlines():
                if line.startswith("guessgym "):
                    done = cli(*shlex.split(line, comments=True)[1:])
                    assert done.status == 0, f"{line}: {done.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
            assert anchor in slugs, f"{target}#{anchor}"
