"""Run with the example installed: guessgym has to find it through its entry point."""

import json
import subprocess
import sys
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import guessgym

ID = "guessgym_mastermind/Mastermind-v0"


def test_it_is_a_gymnasium_environment_that_keeps_the_rules():
    env = gym.make(ID).unwrapped
    check_env(env, skip_render_check=True)
    assert "Rewards" in env.__doc__
    names, generator = env.setup.action_labels, np.random.default_rng(0)
    for guess, secret in generator.integers(1296, size=(200, 2)):
        env.reset(options={"code": names[secret]})
        black = sum(a == b for a, b in zip(names[guess], names[secret], strict=True))
        shared = (Counter(names[guess]) & Counter(names[secret])).total()
        assert env.step(guess)[0][4:6].tolist() == [black, shared - black]


def test_a_batch_plays_as_single_games_do():
    envs, env = gym.make_vec(ID, 4), gym.make(ID)
    envs.reset(seed=5)
    env.reset(seed=7)
    for action in (7, 100, 900):
        assert envs.step(np.full(4, action))[0][2].tolist() == env.step(action)[0].tolist()


def test_knuth_takes_5801_guesses_and_never_more_than_five():
    result = guessgym.evaluate("knuth", "mastermind")
    assert (result.per_episode.scores.sum(), result.per_episode.scores.max()) == (5801, 5)
    assert result.mean_guesses == 5801 / 1296


def test_the_command_line_knows_it():
    main = "from guessgym.app.cli import main; main()"
    command = [sys.executable, "-c", main, "eval", "mastermind", "knuth", "--json"]
    [row] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (row["episodes"], row["mean_guesses"]) == (1296, 5801 / 1296)


def test_another_games_agent_and_a_missing_part_are_errors():
    from guessgym.envs.wrappers import TextGame

    with pytest.raises(guessgym.GuessGymError, match="unknown mastermind agent 'unigram'"):
        guessgym.make_agent("unigram", gym.make(ID))
    with pytest.raises(guessgym.GuessGymError, match="mastermind has no text"):
        TextGame(gym.make(ID))


def test_an_experiment_trains_it_and_writes_a_report(tmp_path):
    pytest.importorskip("sb3_contrib")
    (tmp_path / "config.toml").write_text("""
        [agents.learned]
        seeds = [0]
        train = { game = "mastermind", rl = { steps = 512, rounds = 1, envs = 16 } }

        [[study]]
        name = "Every code"
        game = "mastermind"
        agents = ["consistent", "learned"]
    """)
    run = guessgym.run_experiment(tmp_path / "config.toml", tmp_path / "run")
    assert not run.failures
    consistent, learned, knuth = run.results
    assert (knuth["agent"], knuth["exact"], consistent["exact"]) == ("knuth", True, False)
    assert knuth["mean_guesses"] < consistent["mean_guesses"] < learned["mean_guesses"]
    assert "mean guesses" in (run.folder / "report.html").read_text(encoding="utf-8")


def test_it_keeps_the_contract_and_offers_no_optimum():
    guessgym.check_game("mastermind")
    env = gym.make("guessgym_mastermind/Mastermind-v0")
    with pytest.raises(guessgym.GuessGymError, match="no optimum is known in mastermind"):
        guessgym.action_values(env, env.reset(seed=0)[0])
