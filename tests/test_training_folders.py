"""Going on from a training's folder, and mending it."""

import shutil
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny_policies import BRIEF_RL, BRIEF_WARM_START, NATIVE_RL, batch, curve_of, save_random_policy
from tiny_policies import training_config as config

from guessgym import GuessGymError, evaluate, review, train
from guessgym.agents.policies.archive import read_policy
from guessgym.agents.policies.policy import read_source
from guessgym.agents.training import curve
from guessgym.agents.training.config import load_train_config
from guessgym.agents.training.identity import PlayerChangedError
from guessgym.agents.training.rounds import kept_rounds
from guessgym.agents.training.run import run_training
from guessgym.envs.core.spec import GAMES

STORED = Path(__file__).with_name("stored") / "v1"


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr(curve, "write_picture", lambda *arguments: None)


@pytest.mark.parametrize("algorithm", ["native-ppo", "dqn"])
def test_more_steps_go_on_from_a_finished_folder(tmp_path, algorithm):
    first, steps = config(rl=BRIEF_RL | {"algorithm": algorithm}), []
    train(first, tmp_path)
    before = curve_of(tmp_path)
    more = load_train_config(first, {"rl.steps": 480, "device": "auto"})
    policy = train(more, tmp_path, lambda done, total: steps.append(done))
    after = curve_of(tmp_path)
    assert (min(steps) > 192, max(steps)) == (True, 480)
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=False))
    best = max(reversed(after[1:]), key=lambda row: float(row["mean_reward"]))
    assert read_policy(policy).metadata.steps == int(best["steps"])
    for changes in ({"rl.steps": 192}, {"rl.steps": 960, "rl.gamma": 0.5}):
        with pytest.raises(GuessGymError, match="another config"):
            train(load_train_config(first, changes), tmp_path)


def test_a_folder_of_the_first_release_takes_more_steps_too(tmp_path):
    folder = shutil.copytree(STORED / "interrupted/guess-who-rl", tmp_path / "old")
    train(load_train_config(STORED / "interrupted/guess-who-rl.toml", {"rl.steps": 640}), folder)
    assert [row["steps"] for row in curve_of(folder)] == ["0", "256", "320", "640"]


def test_the_policy_to_start_from_counts_as_a_round(tmp_path):
    rl = NATIVE_RL | {"learning_rate": 0.3}
    settings = config("guess-who", start_from="pretrained", network=None, rl=rl)
    policy = read_policy(train(settings, tmp_path))
    rewards = [float(row["mean_reward"]) for row in curve_of(tmp_path)]
    assert rewards[0] > max(rewards[1:])
    assert policy.metadata.steps == 0
    np.testing.assert_equal(policy.weights, read_source("pretrained", "guess-who").weights)


def interrupted(settings, folder):
    """A folder in which one round has ended."""

    def stop(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(settings, folder, stop)
    return folder


def as_version(folder, version):
    content = torch.load(folder / "checkpoint.pt")
    kept = {name: content[name] for name in ("identity", "curve", "states")}
    torch.save(kept | {"version": version}, folder / "checkpoint.pt")


TWO_ROUNDS = BRIEF_WARM_START | {"steps": 32}


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"warm_start": TWO_ROUNDS | {"teacher": "pretrained"}}, "pretrained"),
        ({"opponents": ["pretrained"], "rl": NATIVE_RL}, "pretrained"),
        ({"start_from": "pretrained", "network": None, "rl": NATIVE_RL}, "pretrained"),
        ({"warm_start": TWO_ROUNDS}, "optimal"),
        ({"rl": NATIVE_RL}, "greedy"),
    ],
)
def test_a_training_never_goes_on_with_a_changed_player(tmp_path, monkeypatch, changes, name):
    game, settings = GAMES["guess-who"], config("guess-who", **changes)
    folder = interrupted(settings, tmp_path / "unfinished")
    finished = train(settings, shutil.copytree(folder, tmp_path / "finished")).read_bytes()
    before = (folder / "checkpoint.pt").read_bytes()
    if name in game.policies:
        other = save_random_policy(tmp_path / "other.npz", batch("guess-who").setup, "guess-who")
        monkeypatch.setitem(game.policies, name, other)
    else:
        monkeypatch.setattr(game.baselines()[name], "revision", 99, raising=False)
    with pytest.raises(PlayerChangedError, match=f"{name} changed.*start_from"):
        train(settings, folder)
    assert (folder / "checkpoint.pt").read_bytes() == before
    assert train(settings, tmp_path / "finished").read_bytes() == finished


@pytest.mark.parametrize(
    ("game", "version", "goes_on"),
    [("hangman", 1, False), ("hangman", 2, True), ("guess-who", 1, True)],
)
def test_an_old_checkpoint_knows_which_policy_shipped_then(tmp_path, game, version, goes_on):
    env = {"words": "common", "length": 3, "split": "all"} if game == "hangman" else {}
    settings = config(game, env=env, warm_start=TWO_ROUNDS | {"teacher": "pretrained"})
    as_version(interrupted(settings, tmp_path), version)
    with nullcontext() if goes_on else pytest.raises(PlayerChangedError):
        train(settings, tmp_path)
    assert (tmp_path / "policy.npz").exists() == goes_on


def test_an_old_training_keeps_the_words_that_it_held_out(tmp_path):
    stored = shutil.copytree(STORED, tmp_path / "stored") / "interrupted/hangman-warm-start"
    policy = read_policy(train(stored.with_suffix(".toml"), stored))
    words = policy.metadata.words.size
    assert len(policy.seen) == words - words // 10 < words


def test_a_training_goes_on_once_its_files_encoding_is_given(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("café\nnaïve\nüber\n", "utf-8")
    settings = config(env={"words": str(words), "split": "all"}, warm_start=TWO_ROUNDS)
    folder = interrupted(settings, tmp_path / "out")
    words.write_text("café\nnaïve\nüber\n", "cp1252")
    with pytest.raises(GuessGymError, match="other data"):
        train(load_train_config(settings, {"env.encoding": "cp1251"}), folder)
    steps = []
    given = load_train_config(settings, {"env.encoding": "cp1252"})
    train(given, folder, lambda done, total: steps.append(done))
    assert steps == [32]


def test_twenty_rounds_are_kept_and_score_as_they_were_validated(tmp_path):
    settings = config(rl=NATIVE_RL | {"steps": 40 * 32, "rounds": 40, "learning_rate": 0.03})
    run_training(settings, tmp_path, keep_rounds=True)
    kept, rows = kept_rounds(tmp_path), curve_of(tmp_path)[::2]
    assert [each[:2] for each in kept] == [(int(r["steps"]), float(r["cpu_seconds"])) for r in rows]
    for each, row in zip(kept[::9], rows[::9], strict=True):
        result = evaluate(each.path, "hangman", **settings.env)
        assert result.mean_mistakes == pytest.approx(float(row["mean_mistakes"]), abs=1e-3)


def test_damage_is_mended_or_named(tmp_path):
    settings = config(rl=NATIVE_RL)
    train(settings, tmp_path)
    whole = {name: (tmp_path / name).read_bytes() for name in ("policy.npz", "curve.csv")}
    for name, content in whole.items():
        (tmp_path / name).write_bytes(content[: len(content) // 2])
    (tmp_path / ".rl.npz.0badf00d.partial").write_text("left by a killed process")
    train(settings, tmp_path, lambda done, total: pytest.fail("it trained again"))
    assert whole == {name: (tmp_path / name).read_bytes() for name in whole}
    assert not list(tmp_path.glob(".*.partial"))
    content = (tmp_path / "checkpoint.pt").read_bytes()
    weights = torch.load(tmp_path / "checkpoint.pt")["states"]["rl"]["policy"]["critic.0.weight"]
    for start in (0, content.index(weights.numpy().tobytes()), len(content) - 512):
        zeroed = content[:start] + bytes(512) + content[start + 512 :]
        (tmp_path / "checkpoint.pt").write_bytes(zeroed)
        with pytest.raises(GuessGymError, match=r"checkpoint\.pt is damaged"):
            train(settings, tmp_path)


@pytest.mark.parametrize("algorithm", ["native-ppo", "maskable-ppo"])
def test_losses_and_returns_reach_the_curve_and_tensorboard(tmp_path, algorithm):
    rl = BRIEF_RL | {"algorithm": algorithm, "rounds": 1}
    train(config(warm_start=BRIEF_WARM_START | {"steps": 32}, rl=rl), tmp_path)
    last, events = curve_of(tmp_path)[-1], EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert 0 < float(last["entropy"]) < np.log(26)
    assert -23 <= float(last["episode_return"]) < 0
    logged = [f"rl/{name}" for name in ("policy_loss", "value_loss", "entropy", "episode_return")]
    for tag in (*logged, "validation/mean_mistakes"):
        event = events.Scalars(tag)[-1]
        assert event.step == int(last["steps"])
        assert event.value == pytest.approx(float(last[tag.partition("/")[2]]), abs=1e-3)
    assert [event.step for event in events.Scalars("warm-start/loss")] == [16, 32]


@pytest.mark.parametrize("kind", ["pairs", "windows"])
def test_files_of_version_2_play_the_same_and_go_on(tmp_path, kind):
    stored = shutil.copytree(STORED.with_name("v2") / "trainings", tmp_path / "stored")
    settings, before = load_train_config(stored / f"{kind}.toml"), curve_of(stored / kind)
    policy = evaluate(stored / kind / "rl.npz", "hangman", **settings.env)
    assert policy.mean_mistakes == pytest.approx(float(before[-1]["mean_mistakes"]), abs=1e-3)
    train(settings, stored / kind)
    after = curve_of(stored / kind)
    for old, new in zip(before, after[:-1], strict=True):
        assert {name: cell for name, cell in old.items() if cell}.items() <= new.items()


def test_a_sampled_policy_of_version_4_plays_the_same_and_its_training_goes_on(tmp_path):
    stored = shutil.copytree(STORED.with_name("v4") / "training", tmp_path / "stored")
    settings, folder = load_train_config(stored / "self.toml"), stored / "self"
    before = curve_of(folder)
    worst_case = review(folder / "rl.npz", "guess-who", episodes=8, **settings.env).worst_case
    assert worst_case == pytest.approx(float(before[-1]["win_rate"]), abs=1e-4)
    assert read_policy(train(settings, folder)).metadata.sampled
    assert curve_of(folder)[:-1] == before
