import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

import guessgym

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_gymnasium_loop(run_example):
    assert "The word was" in run_example("gymnasium_loop.py")


def test_vector_and_recording(run_example):
    assert "greedy beat naive in 8" in run_example("vector_and_recording.py")
    with Image.open("guess-who.gif") as recording:
        assert recording.n_frames > 1


def test_maskable_ppo(run_example):
    shown = run_example("maskable_ppo.py", "--steps", "512")
    assert "MaskablePPO: " in shown
    assert "greedy: 4.71" in shown


def test_stock_ppo(run_example):
    shown = run_example("stock_ppo.py", "GuessWho-v0", "--steps", "0", "--seeds", "1")
    rates = [float(line.split(": ")[1].split()[0]) for line in shown.splitlines()]
    assert len(rates) == 5
    assert all(0 <= rate < 0.5 for rate in rates)


def test_pettingzoo_self_play(run_example):
    lines = run_example("pettingzoo_self_play.py", "--games", "1000").splitlines()
    assert [int(line.split("%")[0].split()[-1]) > 50 for line in lines] == [True, True]


@pytest.mark.parametrize("game", ["Hangman-v0", "GuessWho-v0"])
def test_language_model_with_a_stand_in(run_example, monkeypatch, game):
    def generate(chat, **settings):
        return [{"generated_text": [chat[0], {"content": chat[1]["content"] + "e]."}]}]

    stand_in = SimpleNamespace(pipeline=lambda task, model: generate)
    monkeypatch.setitem(sys.modules, "transformers", stand_in)
    baseline, model = run_example("language_model.py", "--game", game).splitlines()
    assert "episodes=5" in baseline
    assert "win_rate=0.000" in model
    assert (", 0 of" in model) == (game == "Hangman-v0")


def test_rollouts_have_less_regret_than_their_baseline(capsys):
    example = runpy.run_path(str(EXAMPLES / "rollouts.py"))
    board = {"board": "random:characters=8,traits=6"}
    words = {"words": ["bat", "cat", "cot", "hut"], "split": "all", "lives": None}
    # Without a worst case, which is most of a review's time.
    for baseline, game, arguments in ("unigram", "Hangman", words), ("greedy", "GuessWho", board):
        env_id = f"guessgym/{game}-v0"
        players = baseline, example["Rollouts"](baseline, env_id, **arguments)
        before, after = (guessgym.evaluate(p, env_id, regret=True, **arguments) for p in players)
        assert after.mean_regret < before.mean_regret
    example["compare"]("greedy-static", "guessgym/GuessWho-v0", opponent=None, **board)
    before, after = map(float, re.findall(r"\d+\.\d+", capsys.readouterr().out))
    assert after < before
