"""Small experiments on disk, for the tests of running them."""

import csv
import itertools
import subprocess
import sys
import time
from contextlib import contextmanager

WORDS = ["".join(parts) for parts in itertools.product("aet", "bst", "aeo", ["", "s"])]

# Guesses at random from its own seed. While the file `gate` exists, the first process to play
# with `lives` lives signs it and waits, so a test can kill a run at a known point.
OWN_AGENT = """
import os, pathlib, time
import numpy as np

class Dice:
    def __init__(self, setup, seed, gate="", lives=None, fail=None, weights=None):
        self.setup, self.generator = setup, np.random.default_rng(seed)
        self.gate = pathlib.Path(gate[len("at "):]) if gate and setup.lives == lives else None
        self.fail = fail

    def predict(self, observations, action_masks):
        if self.gate and self.gate.exists():
            if self.fail == "raise":
                return 1 / 0
            if self.fail == "exit":
                os._exit(9)
            if not self.gate.stat().st_size:
                self.gate.write_text(str(os.getpid()))
                time.sleep(120)
        return (self.generator.random(action_masks.shape) * action_masks).argmax(axis=1), None
"""

STUDY = """
[[study]]
name = "small"
game = "hangman"
agents = {agents}
env = {{ words = "words.txt", split = "all" }}
grid = {{ lives = [4, 5, 6] }}
"""


def write_config(folder, text, name="experiment.toml"):
    folder.mkdir(exist_ok=True)
    (folder / "words.txt").write_text("\n".join(WORDS))
    for steps in (1, 2):
        (folder / f"saved-{steps}.txt").touch()
    (folder / "dice.py").write_text(OWN_AGENT)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def small_config(folder, more=""):
    return write_config(folder, STUDY.format(agents=["random", "unigram"]) + more)


def gated_config(folder, gate, fail=""):
    """Nine cells with the reference player's, and the gate at the fifth.

    The option is more than its path, and the file is never read, so no cell depends on it.
    """
    options = f"{{ gate = 'at {gate}', lives = 5, fail = '{fail}' }}"
    own = f'[agents.dice]\ncode = "dice.py:Dice"\noptions = {options}\n'
    return write_config(folder, own + STUDY.format(agents=["random", "dice"]))


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def outputs(folder):
    names = "results.csv", "differences.csv", "episodes.csv", "report.html"
    return {name: (folder / name).read_bytes() for name in names}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@contextmanager
def python_process(*arguments):
    command = [sys.executable, *map(str, arguments)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            yield process
        finally:
            process.kill()
