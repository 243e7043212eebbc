"""Small games for the play tests, and a way to run the program as a person would."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from werkzeug.serving import make_server

MARKUP_NAME = "<img src=x onerror=alert(1)>"
MARKUP_TRAIT = "<b>tall</b>"
# Against "e" the cheater can always dodge, unless it already holds a word with none.
WORDS = ["bake", "cake", "dogs", "fish", "gold", "hunt", "jump", "milk", "planet"]
QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def word_file(folder, words=WORDS):
    path = folder / "words.txt"
    path.write_text("\n".join(words) + "\n", encoding="utf-8")
    return path


def board_file(folder):
    """Any first question leaves two of the four; `same` tells nobody apart from `hat`."""
    path = folder / "board.csv"
    rows = [f"name,hat,{MARKUP_TRAIT},same", "Ann,yes,yes,yes", "Bob,yes,no,yes", "Cy,no,yes,no"]
    path.write_text("\n".join([*rows, f"{MARKUP_NAME},no,no,no"]) + "\n", encoding="utf-8")
    return path


def start_program(*arguments, prepare=lambda: None, **popen):
    def in_child():
        # A test run in the background inherits an order to ignore Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        prepare()

    program = [sys.executable, "-c", "from guessgym.app.cli import main; main()"]
    return subprocess.Popen([*program, *map(str, arguments)], preexec_fn=in_child, **popen)


@contextmanager
def serving_app(app, port=0):
    """In a thread, which starts quicker than the program."""
    server = make_server("127.0.0.1", port, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02]).start()
    try:
        yield f"http://127.0.0.1:{server.port}/", server.port
    finally:
        server.shutdown()
        server.server_close()


def require(*programs):
    for program in programs:
        if shutil.which(program) is None:
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"there is no {program} on PATH")
