"""Whatever has changed, a rerun gives what a fresh folder gives, or is refused."""

import json
import shutil
import warnings
from functools import cache
from pathlib import Path

import pytest
from experiment_files import WORDS, outputs, small_config

import guessgym
from guessgym import GuessGymError, GuessGymWarning
from guessgym.envs.core.spec import GAMES
from guessgym.experiments.reporting import page

GOOD, BAD = "aestbo", "zqxjkaestbo"
PLAYER = """
import os, tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import numpy as np

HERE = Path(__file__).parent

def order():
    {body}

class Player:
    def __init__(self, setup, **options):
        self.alphabet, self.order = setup.alphabet, {made}

    def predict(self, observations, action_masks):
        letters = (self.order or order())[::-1]
        scores = [1 + letters.find(letter) for letter in self.alphabet]
        return np.where(action_masks, scores, -1).argmax(axis=1), None
"""
# What a player's order of letters comes from: its code, the file that changes, and its config.
READERS = {
    "a module": ("import late; return late.ORDER", "late.py", {}),
    "a package": ("from parts.late import ORDER; return ORDER", "parts/late.py", {}),
    "a file beside it": ("return (HERE / 'order.txt').read_text()", "order.txt", {}),
    "a relative path": ("return Path('project/order.txt').read_text()", "order.txt", {}),
    "a cache": ("return (HERE / '.cache/order.txt').read_text()", ".cache/order.txt", {}),
    "a memory map": ("return bytes(np.memmap(HERE / 'order.txt')).decode()", "order.txt", {}),
    "a thread": (
        "return ThreadPoolExecutor(1).submit((HERE / 'order.txt').read_text).result()",
        "order.txt",
        {},
    ),
    "a newer file in a named folder": (
        "return max((HERE / 'saved').iterdir()).read_text()",
        "saved/2.txt",
        {"files": ["saved"]},
    ),
    "a newer file in any folder": (
        "return max(HERE.glob('saved/*')).read_text()",
        "saved/2.txt",
        {},
    ),
    "a file that was missing": (
        f"try: return (HERE / 'new.txt').read_text()\n    except OSError: return '{GOOD}'",
        "new.txt",
        {},
    ),
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "draw", lambda *chart: "<svg></svg>")
    for name in ("late.py", "parts/late.py", "order.txt", ".cache/order.txt", "saved/1.txt"):
        write_order(name, GOOD)
    Path("project/parts/__init__.py").touch()


def write_order(name, order):
    path = Path("project", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"ORDER = '{order}'" if path.suffix == ".py" else order)


def write_player(body, when="in play"):
    made = None if when == "in play" else "order()"
    Path("project/player.py").write_text(PLAYER.format(body=body, made=made))


def run(out="out", keys=None, **options):
    keys = {key: [f"project/{name}" for name in names] for key, names in (keys or {}).items()}
    study = {"name": "s", "game": "hangman", "agents": ["mine"], "reference": "unigram"}
    study |= {"env": {"words": WORDS, "split": "all"}, "grid": {"lives": [9, 10]}}
    agent = {"code": "project/player.py:Player", **keys, **options.pop("agent", {})}
    config = {"agents": {"mine": agent}, "study": [study]}
    return guessgym.run_experiment(config, out, allow_code=True, **options)


@pytest.mark.parametrize("reader", READERS)
def test_a_change_to_what_a_player_reads_in_play_has_its_cells_played_again(reader):
    body, changed, keys = READERS[reader]
    write_player(body)
    old = run(keys=keys)
    assert run(keys=keys).played == 0
    write_order(changed, BAD)
    with pytest.warns(GuessGymWarning, match="has changed, so 2 cells are played again"):
        again = run(keys=keys)
    assert (again.reused, again.played, again.failures) == (2, 2, [])
    assert again.results == run("fresh", keys).results != old.results
    assert Path("out/results.csv").read_bytes() == Path("fresh/results.csv").read_bytes()


@pytest.mark.parametrize("reader", READERS)
def test_a_change_to_what_a_player_is_made_from_is_refused_or_played_again(reader):
    body, changed, keys = READERS[reader]
    write_player(body, "as it is made")
    old, is_new = run(keys=keys), not Path("project", changed).exists()
    assert run(keys=keys).played == 0
    write_order(changed, BAD)
    if is_new or reader == "a memory map":
        with pytest.warns(GuessGymWarning, match="played again"):
            assert run(keys=keys).results == run("fresh", keys).results != old.results
    else:
        with pytest.raises(GuessGymError, match=f"data differs: file project/{changed}"):
            run(keys=keys)


def test_what_a_player_only_writes_or_makes_for_itself_changes_nothing():
    write_player(
        "with open(HERE / 'log.txt', 'a') as log, tempfile.TemporaryDirectory() as scratch:\n"
        "        log.write('.')\n"
        f"        Path(scratch, 'o').write_text('{GOOD}')\n"
        "        return Path(scratch, os.listdir(scratch)[0]).read_text()"
    )
    Path("project/log.txt").write_text("started")
    agent = {"options": {"log": "project/log.txt"}}
    assert not run(agent=agent).failures
    assert Path("project/log.txt").read_text().startswith("started....")
    assert run(agent=agent).played == 0


def test_a_file_that_changes_during_a_run_gives_no_mixed_table():
    write_player(READERS["a file beside it"][0])

    def change(done, total):
        if done == 1:
            write_order("order.txt", BAD)

    mixed = run(progress=change)
    assert mixed.failures == ["mine in s, lives 9: project/order.txt changed during the run"]
    with pytest.warns(GuessGymWarning, match="2 cells are played again"):
        assert run().results == run("fresh").results


def test_a_file_that_a_library_keeps_counts_for_every_cell(monkeypatch):
    monkeypatch.setattr(json, "kept_text", cache(Path.read_text), raising=False)
    write_player("import json; return json.kept_text(HERE / 'order.txt')")
    run()
    write_order("order.txt", BAD)
    json.kept_text.cache_clear()
    with pytest.warns(GuessGymWarning, match="2 cells are played again"):
        assert run().results == run("fresh").results


def test_the_solvers_cache_is_no_input_but_a_file_beside_it_is(monkeypatch):
    monkeypatch.setenv("GUESSGYM_CACHE", "project/.cache")
    write_order(".cache/plans-v2/plan.json", "{}")
    write_player(f"(HERE / '.cache/plans-v2/plan.json').read_text(); {READERS['a cache'][0]}")
    run()
    write_order(".cache/plans-v2/plan.json", "[]")
    assert run().played == 0
    write_order(".cache/order.txt", BAD)
    with pytest.warns(GuessGymWarning, match=r"order\.txt has changed"):
        run()


def test_a_project_that_was_moved_with_its_run_plays_nothing_again(tmp_path, monkeypatch):
    write_player(READERS["a file beside it"][0])
    run("project/out")
    shutil.move("project", tmp_path / "elsewhere/project")
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert run("project/out").played == 0


def edit_manifest(folder, change):
    path = folder / "manifest.json"
    path.write_text(change(path.read_text()))


def test_an_agent_that_the_script_registers_never_keeps_an_old_score(monkeypatch):
    study = {"name": "s", "game": "hangman", "agents": ["mine"], "reference": "unigram"}
    config = {"study": [study | {"env": {"words": WORDS, "split": "all", "lives": "none"}}]}

    def run_with(pick, out):
        members = {"choose": lambda self, seen: pick(self.setup.allowed(seen))}
        agent = type("Mine", (guessgym.Agent,), members | {"__module__": "__main__"})
        monkeypatch.setitem(vars(GAMES["hangman"]), "added_agents", {"mine": agent})
        return guessgym.run_experiment(config, out).results

    def last(allowed):
        return allowed.cumsum(axis=1).argmax(axis=1)

    old = run_with(lambda allowed: allowed.argmax(axis=1), "out")
    with pytest.warns(GuessGymWarning, match="mine is not a class or function of a module"):
        again = run_with(last, "out")
    assert again == run_with(last, "fresh") != old


def test_a_changed_baseline_is_played_again_only_in_an_unfinished_run(tmp_path, monkeypatch):
    config = small_config(tmp_path, 'reference = "random"')
    out = guessgym.run_experiment(config, "out").folder
    before = outputs(out)
    monkeypatch.setattr(GAMES["hangman"].baselines()["unigram"], "revision", 2)
    with warnings.catch_warnings(action="error"):
        assert guessgym.run_experiment(config, out).played == 0
    assert outputs(out) == before
    (out / "cells/000001.zip").unlink()
    with pytest.warns(GuessGymWarning, match="unigram in hangman has changed.* 3 cells are played"):
        assert guessgym.run_experiment(config, out).played == 4
    (out / "cells/000001.zip").unlink()
    assert guessgym.run_experiment(config, out).played == 1


def test_a_shipped_policy_with_other_weights_than_in_version_3_is_played_again():
    study = {"name": "s", "game": "guess-who", "agents": ["pretrained"], "reference": "naive"}
    config = {"study": [study | {"episodes": 4}]}

    def as_version_3(text):
        manifest = json.loads(text) | {"version": 3, "finished": False, "players": {}}
        manifest["digests"]["weights pretrained guess-who"] = "0" * 64
        return json.dumps(manifest)

    edit_manifest(guessgym.run_experiment(config, "out").folder, as_version_3)
    with pytest.warns(GuessGymWarning, match="pretrained in guess-who has changed"):
        assert guessgym.run_experiment(config, "out").played == 1


def test_a_run_opens_after_its_shipped_policy_has_gone(tmp_path):
    study = {"name": "s", "game": "guess-who", "reference": "naive", "episodes": 4}

    def config(policy):
        return {"study": [study | {"agents": [policy], "grid": {"opponent": ["naive", policy]}}]}

    old = guessgym.run_experiment(config("pretrained"), "out")
    edit_manifest(old.folder, lambda text: text.replace("pretrained", "retired"))
    opened = guessgym.run_experiment(config("retired"), "out")
    assert opened.played == 0
    assert [row["win_rate"] for row in opened.results] == [row["win_rate"] for row in old.results]
    (old.folder / "cells/000001.zip").unlink()
    [failure] = guessgym.run_experiment(config("retired"), "out").failures
    assert failure.endswith("retired no longer ships with guessgym")


def test_a_run_that_guessed_an_encoding_goes_on_once_it_is_given():
    Path("words.txt").write_text("café\nthé\nété\nnée", "cp1252")

    def go_on(encoding):
        env = {"words": "words.txt", "split": "all", "encoding": encoding}
        study = {"name": "s", "game": "hangman", "agents": ["unigram"], "reference": "unigram"}
        return guessgym.run_experiment({"study": [study | {"env": env}]}, "out")

    def as_guessed(text):
        manifest = json.loads(text)
        del manifest["config"]["study"][0]["env"]["encoding"]
        return json.dumps(manifest)

    edit_manifest(go_on("cp1252").folder, as_guessed)
    assert go_on("cp1252").played == 0
    with pytest.raises(GuessGymError, match=r"data differs: words words\.txt"):
        go_on("cp1251")


def test_a_worker_beside_others_offers_the_solvers_one_core():
    write_player(f"import joblib; return '{GOOD}' if joblib.cpu_count() == 1 else 1 / 0")
    assert not run(jobs=2).failures
