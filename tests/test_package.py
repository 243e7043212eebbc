import importlib
import subprocess
import sys
import tomllib
from pathlib import Path

import numba
import pytest

import guessgym
from guessgym.envs.compiled import kernel

ROOT = Path(__file__).parents[1]
LAYERS = ("envs", "baselines", "agents", "experiments", "app")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def run_python(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_citation_and_the_version_agree_with_the_project():
    assert guessgym.__version__ == PROJECT["project"]["version"]
    assert f"title: {PROJECT['project']['name']}\n" in (ROOT / "CITATION.cff").read_text()


def test_a_users_mypy_finds_the_package(tmp_path):
    (tmp_path / "mine.py").write_text("import guessgym\nreveal_type(guessgym.__version__)")
    # Following the imports into torch would take a minute, and finding the package is the point.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nfollow_imports = skip\n"
        "[mypy-guessgym,guessgym.envs.version]\nfollow_imports = silent"
    )
    code = "from mypy import api; print(api.run(['mine.py'])[0])"
    assert "Success:" in (said := run_python(code, tmp_path)), said
    assert any("str" in word for word in said)


def test_a_public_name_loads_and_says_what_it_is():
    files = [ROOT / "__init__.py", *(f for layer in LAYERS for f in (ROOT / layer).rglob("*.py"))]
    undocumented = []
    for file in files:
        # The OpenEnv adapter needs a library that only `make libraries` installs.
        if "\n__all__" in file.read_text(encoding="utf-8") and file.stem != "openenv":
            name = ".".join(["guessgym", *file.relative_to(ROOT).with_suffix("").parts])
            module = importlib.import_module(name.removesuffix(".__init__"))
            public = [getattr(module, name) for name in module.__all__]
            undocumented += [thing for thing in public if callable(thing) and not thing.__doc__]
    assert not undocumented


def test_playing_loads_no_heavy_library_and_touches_no_global_generator(tmp_path):
    code = """
import random, sys
import gymnasium as gym, numpy as np
before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
env = gym.make("guessgym:guessgym/GuessWho-v0", opponent="naive")
import guessgym
print(*guessgym.evaluate("random", "hangman", episodes=20, seed=3).per_episode.scores)
guessgym.evaluate("naive", "guess-who", opponent="naive", episodes=20)
assert before == (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2])
import guessgym.app.cli
heavy = {"torch", "stable_baselines3", "nltk", "matplotlib", "flask", "dask", "openpyxl"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
"""
    here = guessgym.evaluate("random", "hangman", episodes=20, seed=3).per_episode.scores
    assert run_python(code, tmp_path) == [str(mistakes) for mistakes in here]


def test_a_kernel_compiles_where_no_cache_folder_is_writable(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])

    def double(number):
        return 2 * number

    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(double)
    assert kernel(double)(21) == 42
