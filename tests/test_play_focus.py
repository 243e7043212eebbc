"""The page in a real window, worked by a real keyboard and mouse.

Playwright makes every page believe that it has the focus, so here the page reports on itself.
"""

import os
import subprocess
import time
from contextlib import contextmanager

import pytest
from flask import Response, request
from play_helpers import QUIET_FLAGS, require, serving_app

from guessgym.app.web.lobby import Lobby
from guessgym.app.web.server import create_app

REPORTER = """
async function report() {
  const host = document.querySelector(".table[aria-busy=false] [name=host]");
  if (host) {
    const { x, y } = host.getBoundingClientRect();
    const state = {
      place: [screenX + x + 20, screenY + outerHeight - innerHeight + y + 15].map(Math.round),
      in_front: document.hasFocus(),
      host: host.value,
      open: host.matches(":open"),
      in_menu: document.activeElement === host,
      notice: document.querySelector(".menu-keys").checkVisibility(),
      tried: [...document.querySelectorAll(".key.hit, .key.miss")].map((key) => key.textContent),
    };
    await fetch("/report", { method: "POST", body: JSON.stringify(state) });
  }
  setTimeout(report, 100);
}
report();
"""


class Window:
    def __init__(self, env):
        self.env, self.state = env, {}

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True, timeout=60)

    def shows(self, **expected):
        deadline = time.monotonic() + 60
        while not expected.items() <= self.state.items():
            assert time.monotonic() < deadline, f"{self.state} has not {expected}"
            time.sleep(0.02)

    def visit_another_tab(self):
        for in_front in (False, True):
            self.do("key", "ctrl+Tab")
            self.shows(in_front=in_front)


def reporting_app(window):
    app = create_app(Lobby(settings={"words": ["abc", "cde"]}))
    app.add_url_rule("/report.js", "script", lambda: Response(REPORTER, mimetype="text/javascript"))

    @app.post("/report")
    def report():
        window.state = request.get_json(force=True)
        return ""

    @app.before_request
    def try_no_agent():
        return ("", 404) if request.path.endswith("/refusals") else None

    @app.after_request
    def add_reporter(response):
        if request.path == "/":
            response.data += b'<script src="/report.js"></script>'
        return response

    return app


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as program:
        try:
            yield program
        finally:
            program.terminate()


@pytest.fixture
def window(tmp_path):
    require("chromium", "Xvfb", "xdotool")
    flags = [*QUIET_FLAGS, "--no-sandbox", "--no-proxy-server", f"--user-data-dir={tmp_path}"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE) as screen:
        window = Window(os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"})
        with (
            serving_app(reporting_app(window)) as (address, _),
            running("chromium", *flags, f"{address}#hangman", "about:blank", env=window.env),
        ):
            window.shows(host="plain")
            # There is no window manager to give it the focus.
            window.do("search", "--sync", "--onlyvisible", "--name", "guessgym", "windowfocus")
            window.shows(in_front=True)
            yield window


def test_the_focus_alone_decides_where_letters_go(window):
    # A choice gives the keys back to the game, and so does a list that closes unchanged.
    for keys, letter, tried in [(["Down", "Return"], "p", ["p"]), (["Return"], "e", ["e", "p"])]:
        window.do("mousemove", *window.state["place"], "click", 1)
        window.shows(open=True)
        window.do("key", *keys)
        window.shows(host="equilibrium", in_menu=False)
        window.visit_another_tab()
        window.do("key", letter)
        window.shows(host="equilibrium", tried=tried)

    # A menu that has the focus says so, and keeps its letters through a pause and another tab.
    x, y = window.state["place"]
    window.do("mousemove", x - 40, y, "click", 1)
    window.shows(in_menu=True, notice=True, open=False)
    window.do("key", "b", "sleep", 1.1, "key", "b")
    window.visit_another_tab()
    window.do("sleep", 1.1, "key", "p")
    window.shows(host="plain", in_menu=True, notice=True)
    window.do("key", "Return", "c")
    window.shows(tried=["c", "e", "p"], in_menu=False, notice=False)
