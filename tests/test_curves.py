"""Learning curves are scored on the study's own games."""

import re
import zipfile
from pathlib import Path

import pytest
from experiment_files import WORDS, read_rows

import guessgym
from guessgym import GuessGymError, GuessGymWarning
from guessgym.agents.policies.archive import read_policy
from guessgym.experiments.reporting import page
from guessgym.experiments.running.curves import Curve

ENV = {"words": WORDS, "split": "all"}
PLAYED_OUT = ENV | {"lives": None}
PLAYER = """
from pathlib import Path
import numpy as np

class InOrder:
    def __init__(self, setup, weights):
        letters = Path(weights).read_text()[::-1]
        self.scores = [1 + letters.find(letter) for letter in setup.alphabet]

    def predict(self, observations, action_masks):
        return np.where(action_masks, self.scores, -1).argmax(axis=1), None
"""
USELESS = "zqxjkvwyfg"


@pytest.fixture(autouse=True)
def charts(tmp_path, monkeypatch):
    """Those that a run would draw, by their captions."""
    drawn = {}

    def draw(chart, *unused):
        drawn[chart.caption.partition(";")[0]] = chart
        return "<svg></svg>"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "draw", draw)
    return drawn


def run(agent, out="out", progress=None, **study):
    study = {
        "name": "s",
        "game": "hangman",
        "agents": ["mine", "unigram"],
        "env": PLAYED_OUT,
    } | study
    config = {"agents": {"mine": agent}, "study": [study]}
    return guessgym.run_experiment(config, out, allow_code=True, progress=progress)


def trained(rounds=3, seeds=(5, 6)):
    """With two lives, so that its own validation counts far fewer mistakes than the study."""
    training = {"game": "hangman", "env": ENV | {"lives": 2}, "network": {"width": 4, "depth": 1}}
    training["warm_start"] = {"steps": 64 * rounds, "rounds": rounds, "batch_size": 64}
    return {"train": training, "seeds": list(seeds)}


def saved(by_seed):
    """Checkpoints that each waste so many guesses before they play well, by seed and steps."""
    Path("player.py").write_text(PLAYER)
    for seed, by_steps in by_seed.items():
        Path(f"saved/[{seed}]").mkdir(parents=True, exist_ok=True)
        for steps, wasted in by_steps.items():
            Path(f"saved/[{seed}]/{seed}-{steps:05}.txt").write_text(USELESS[:wasted] + "aestbo")
    return {"code": "player.py:InOrder", "checkpoints": "saved/[{seed}]/{seed}-{steps}.txt"}


def test_each_round_is_scored_as_the_study_scores_the_chosen_one(charts):
    done = run(trained())
    mine, unigram, optimal = done.results
    rows = read_rows(Path("out/curves.csv"))
    assert [(row["seed"], int(row["steps"])) for row in rows] == [
        (seed, steps) for seed in "56" for steps in (0, 64, 128, 192)
    ]
    for seed, file in zip("56", sorted(Path("out/policies").iterdir()), strict=True):
        direct = guessgym.evaluate(file, "hangman", **PLAYED_OUT)
        steps = read_policy(file).metadata.steps
        [row] = [row for row in rows if (row["seed"], int(row["steps"])) == (seed, steps)]
        assert float(row["mean_mistakes"]) == pytest.approx(direct.mean_mistakes, abs=1e-6)
        behind = direct.mean_mistakes - optimal["mean_mistakes"]
        assert float(row["behind"]) == pytest.approx(behind, abs=1e-5)
    by_steps = charts["Gap to the optimum by training steps"]
    levels = {"unigram": unigram["behind"], "optimal (optimum)": 0}
    assert by_steps.levels == pytest.approx(levels, abs=1e-6)
    first = sorted(float(row["behind"]) for row in rows if row["steps"] == "0")
    assert by_steps.lines[0].points[0][:3] == pytest.approx([sum(first) / 2, *first], abs=1e-5)
    assert (mine["policies"], done.played) == (2, 8)
    for training in Path("out/cells").glob("training-*"):
        assert sorted(zipfile.ZipFile(training).namelist()) == ["curve.csv", "policy.npz"]


def test_curves_go_on_after_an_interruption_and_mend_themselves():
    def scores():
        return [row | {"cpu_seconds": ""} for row in read_rows(Path("out/curves.csv"))]

    def stop_before_the_last(done, total):
        if done == total - 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(trained(rounds=2), progress=stop_before_the_last)
    assert run(trained(rounds=2)).played == 1
    whole = scores()
    Path("out/cells/curve-000002.zip").write_bytes(b"damaged")
    with pytest.warns(GuessGymWarning, match="needs its training's rounds|trained again"):
        assert run(trained(rounds=2)).played == 3
    assert scores() == whole


def test_a_failed_curve_keeps_its_twenty_rounds_for_the_next_try(monkeypatch):
    agent = trained(rounds=23, seeds=[0])
    with monkeypatch.context() as patch:
        patch.setattr(Curve, "run", lambda curve: 1 / 0)
        [failure] = run(agent).failures
    assert failure.startswith("the learning curve of mine in s: ZeroDivisionError")
    assert run(agent).played == 1
    assert len(read_rows(Path("out/curves.csv"))) == 1 + 20


def test_checkpoints_give_a_curve_and_their_last_plays(charts):
    agent = saved({1: {10: 8, 20: 0, 100: 2}, 12: {10: 4, 55: 4, 100: 4, 200: 6}})
    mine = run(agent, measure="mean_mistakes", reference="unigram").results[0]
    rows = read_rows(Path("out/curves.csv"))
    best = float(rows[1]["mean_mistakes"])
    wasted = [
        (row["seed"], row["steps"], round(float(row["mean_mistakes"]) - best)) for row in rows
    ]
    assert wasted[:4] == [("1", "10", 8), ("1", "20", 0), ("1", "100", 2), ("12", "10", 4)]
    assert mine["mean_mistakes"] == pytest.approx(best + (2 + 6) / 2)
    [line] = charts["Mean mistakes by training steps"].lines
    assert list(line.points) == [10, 20, 55, 100]
    assert line.points[20][:3] == pytest.approx([best + 2, best, best + 4])
    assert not any("CPU" in caption for caption in charts)
    saved({1: {300: 0}})
    with pytest.raises(GuessGymError, match="data differs"):
        run(agent, measure="mean_mistakes", reference="unigram")


def test_one_picture_shows_every_study_with_one_key_for_each_method():
    agent = saved({1: {10: 8, 20: 0}})
    studies = [
        {"name": game, "game": game, "agents": [f"mine ({game})"], "env": {"words": WORDS}}
        for game in ("hangman", "adversarial-hangman")
    ]
    agents = {study["agents"][0]: agent for study in studies}
    guessgym.run_experiment({"agents": agents, "study": studies}, "out", allow_code=True)
    texts = re.findall("<text.*?>(.*)</text>", Path("out/charts/learning-curves.svg").read_text())
    assert {"hangman", "adversarial-hangman", "best-response (optimum)"} <= set(texts)
    assert [text for text in texts if "mine" in text] == ["mine"]


def test_twenty_of_many_checkpoints_are_scored_for_the_seeds_that_are_asked_for():
    agent = saved({1: dict.fromkeys(range(1, 61), 0), 2: {1: 0}})
    run(agent | {"seeds": [1]}, reference="unigram")
    assert [int(row["steps"]) for row in read_rows(Path("out/curves.csv"))] == [*range(3, 61, 3)]


def test_the_checkpoints_of_stable_baselines3_are_read_as_it_writes_them():
    import gymnasium as gym
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.callbacks import CheckpointCallback

    model = MaskablePPO("MlpPolicy", gym.make("guessgym/GuessWho-v0"), n_steps=8, batch_size=8)
    model.learn(16, CheckpointCallback(8, "runs/0"))
    agent = {"checkpoints": "runs/{seed}/rl_model_{steps}_steps.zip"}
    study = {"game": "guess-who", "agents": ["mine"], "env": {}, "reference": "greedy"}
    mine, greedy = run(agent, **study).results
    _, last = read_rows(Path("out/curves.csv"))
    assert (last["steps"], float(last["win_rate"])) == ("16", mine["win_rate"])
    assert float(last["behind"]) == pytest.approx(greedy["win_rate"] - mine["win_rate"], abs=1e-5)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"checkpoints": "saved/last.txt"}, "needs {steps}"),
        ({"checkpoints": "saved/{steps}.txt"}, "no file matches"),
        ({"seeds": [1, 3]}, "no checkpoint of seed 3"),
        ({"weights": "a.txt"}, "either weights or checkpoints"),
        ({"code": None, "policy": "a.npz"}, "exactly one of"),
    ],
)
def test_a_mistake_in_checkpoints_is_named(keys, named):
    with pytest.raises(GuessGymError, match=named):
        run(saved({1: {10: 0}}) | keys)
