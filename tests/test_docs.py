"""Runs every snippet of the README and the manual, a page at a time in a folder of its own.

A `python` block runs, and an `sh` block's `guessgym` lines do. A block with a title is a file.
Other shell lines install things or start servers, and the CI script covers those.

What a snippet prints is compared too: with the figures in a comment after `print(...)`, and with
the lines of an `output` block that follows it, where `...` stands for anything.
"""

import re
import shlex
import sys
import types
from functools import partial
from pathlib import Path

import gymnasium as gym
import pytest

from guessgym.envs.core.spec import GAMES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FIGURE = re.compile(r"-?\d+(?:\.\d+)?")


def check_figures(snippet, printed):
    """In order, and each to as many places as the comment gives."""
    figures = map(float, FIGURE.findall(printed))
    for comment in re.findall(r"print\(.*\)  # (.*)", snippet):
        for stated in FIGURE.findall(re.sub(r"(?<=\d),(?=\d{3})", "", comment)):
            margin = 0.5001 * 10 ** -len(stated.partition(".")[2])
            found = any(abs(figure - float(stated)) <= margin for figure in figures)
            assert found, f"{stated} is not in {printed!r}"


def check_lines(stated, printed):
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for line in stated.splitlines():
        if line.strip() not in ("", "..."):
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            assert any(re.fullmatch(pattern, found) for found in lines), f"{line}\n{printed}"


def keep_only(register, names):
    for name in register.keys() - names:
        del register[name]


def test_a_wrong_figure_is_noticed():
    check_figures("print(mean)  # 8.71, on 1,000 words", "8.7149 1000\n")
    check_lines("wins  ...\n...\nmistakes 8.7", "wins 23%\nwords 9\nmistakes   8.7")
    with pytest.raises(AssertionError):
        check_figures("print(mean)  # 8.72", "8.7149\n")
    with pytest.raises(AssertionError):
        check_lines("mistakes 8.8", "mistakes 8.7")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_snippets_run(page, cli, capsys, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for game in GAMES.values():  # A page may register agents.
        monkeypatch.setitem(vars(game), "added_agents", {})
    for register in (GAMES, gym.registry):  # Or a game.
        request.addfinalizer(partial(keep_only, register, set(register)))
    module = types.ModuleType("snippets")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    printed = ""
    for language, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), vars(module))
            printed = capsys.readouterr().out
            check_figures(body, printed)
        elif language == "output":
            check_lines(body, printed)
        elif language == "sh":
            printed = ""
            for line in body.replace("\\\n", "").splitlines():
                if line.startswith("guessgym "):
                    done = cli(*shlex.split(line, comments=True)[1:])
                    assert done.status == 0, f"{line}: {done.err}"
                    printed += done.err + done.out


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
