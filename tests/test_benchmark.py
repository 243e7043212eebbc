"""The benchmark's bookkeeping. How fast anything is, is for the benchmark itself to say."""

import json

import gymnasium as gym
import pytest

from guessgym.envs.core.spec import GAMES
from guessgym.experiments.benchmark.probes import training_seconds
from guessgym.experiments.benchmark.stepping import RecordedActions


def test_a_replay_repeats_no_action_in_a_game_and_counts_no_reset():
    replay = RecordedActions("guessgym/Hangman-v0", 8, 60)
    envs = gym.make_vec("guessgym/Hangman-v0", 8)
    _, info = envs.reset(seed=0)
    real_steps, over = 0, [False] * 8
    for actions in replay.actions:
        for game, action in enumerate(actions):
            assert over[game] or info["action_mask"][game, action]
        real_steps += sum(not flag for flag in over)
        _, _, over, _, info = envs.step(actions)
    assert replay.counted == real_steps < 8 * 60
    assert len({tuple(column) for column in replay.actions.T}) == 8


def test_every_figure_is_a_ratio_to_its_yardstick(cli):
    figures = json.loads(cli("bench", "steps", "training", "ppo", "--quick", "--json").out)
    yardstick, *games = (figure for figure in figures if figure["section"] == "steps")
    assert [game["name"] for game in games] == list(GAMES)
    for game in games:
        assert game["versus"] == yardstick["name"] == "CartPole-v1"
        assert game["ratio"] == pytest.approx(game["value"] / yardstick["value"])
    assert sum(figure["versus"] == "DummyVecEnv" for figure in figures) == 2 * len(GAMES)
    assert sum(figure["versus"] == "maskable-ppo" for figure in figures) == 2 * len(GAMES)


def test_an_unknown_section_is_named(cli):
    done = cli("bench", "sped")
    assert (done.status, "'sped'" in done.err) == (2, True)


def test_the_time_to_a_target_ends_with_the_round_that_meets_it():
    changes = {"env.words": "common", "rl.steps": 40_000}
    (_, first), (_, last) = (training_seconds("hangman-fast", changes, goal) for goal in (26, 0))
    assert last < first < 26
