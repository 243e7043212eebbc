"""The shipped policies meet their targets, and came from the committed configs."""

import gymnasium as gym
import pytest

import guessgym
from guessgym.agents.policies.policy import load_policy, read_source
from guessgym.agents.training.config import load_train_config
from guessgym.envs.core.spec import GAMES
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.word_sources import load_words


@pytest.mark.parametrize("game", GAMES)
def test_it_came_from_the_bundled_config_of_its_game(game):
    assert (
        read_source("pretrained-v1", game).metadata.settings == load_train_config(game).portable()
    )


@pytest.mark.parametrize("game", ["hangman", "adversarial-hangman"])
def test_it_never_met_a_test_word(game):
    test, train = hangman_setup(split="test"), hangman_setup(split="train")
    policy = load_policy("pretrained", test, game)
    assert policy.count_seen(test.pool.words) == 0
    assert policy.count_seen(train.pool.words) == len(train.pool)


def test_hangman_on_unseen_words_with_any_lives():
    played_out = guessgym.evaluate("pretrained", "hangman", split="test", lives=None)
    assert played_out.mean_mistakes <= 5.5
    with_three = guessgym.evaluate("pretrained", "hangman", split="test", lives=3)
    assert with_three.win_rate == pytest.approx(
        (played_out.per_episode.scores < 3).mean(), abs=0.005
    )


def test_hangman_on_words_that_brown_lacks():
    brown = load_words("brown").rows
    strangers = [word for word in load_words("web2").words[::400] if word not in brown]
    documented = guessgym.make_agent("interpolated", gym.make("guessgym/Hangman-v0"))
    learned, written = (
        guessgym.evaluate(agent, "hangman", words=strangers, split="all", lives=None).mean_mistakes
        for agent in ("pretrained", documented)
    )
    assert learned < written - 1


def test_against_the_cheater():
    learned, written = (
        guessgym.evaluate(agent, "adversarial-hangman", episodes=500).mean_mistakes
        for agent in ("pretrained", "interpolated")
    )
    assert learned < written - 3


def test_guess_who_against_optimal():
    assert guessgym.evaluate("pretrained", "guess-who", opponent="optimal").win_rate >= 0.66
