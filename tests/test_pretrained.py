"""The shipped policies score what the manual says, and came from the committed configs."""

import gymnasium as gym
import pytest

import guessgym
from guessgym.agents.policies.policy import load_policy, read_source
from guessgym.agents.training.config import load_train_config
from guessgym.envs.core.spec import find_game
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.word_sources import load_words

CHEATER, UNSEEN = "adversarial-hangman", {"split": "test", "lives": None}
CONFIGS = {
    ("hangman", "pretrained"): "hangman-windows",
    (CHEATER, "pretrained"): "adversarial-hangman-hosts",
    ("guess-who", "pretrained"): "guess-who",
    ("guess-who-boards", "any-board"): "guess-who-boards",
}


@pytest.mark.parametrize(("game", "name"), CONFIGS)
def test_it_came_from_its_bundled_config_and_is_small(game, name):
    metadata = read_source(name, game).metadata
    assert metadata.settings == load_train_config(CONFIGS[game, name]).portable()
    assert find_game(game).policies[name].stat().st_size < 5e6


@pytest.mark.parametrize(("game", "name"), list(CONFIGS)[:-2])
def test_it_was_given_no_test_word(game, name):
    test, train = hangman_setup(split="test"), hangman_setup(split="train")
    policy = load_policy(name, test, game)
    assert policy.count_seen(test.pool.words) == 0
    assert policy.count_seen(train.pool.words) == len(train.pool)


@pytest.mark.parametrize(
    ("game", "name", "arguments", "published"),
    [
        ("hangman", "pretrained", UNSEEN, 4.51),
        (CHEATER, "pretrained", {}, 5.63),
        (CHEATER, "pretrained", {"adversary": "dodge"}, 4.85),
    ],
)
def test_its_mistakes_are_the_published_ones(game, name, arguments, published):
    result = guessgym.evaluate(name, game, **arguments)
    assert result.mean_mistakes == pytest.approx(published, abs=0.01)


def test_hangman_plays_alike_with_any_lives():
    played_out = guessgym.evaluate("pretrained", "hangman", **UNSEEN)
    with_three = guessgym.evaluate("pretrained", "hangman", split="test", lives=3)
    assert with_three.win_rate == pytest.approx(
        (played_out.per_episode.scores < 3).mean(), abs=0.005
    )


def test_hangman_on_words_that_brown_lacks():
    brown = load_words("brown").rows
    test = gym.make("guessgym/Hangman-v0", words="web2", split="test").unwrapped.setup.pool.words
    strangers = [word for word in test if word not in brown]
    result = guessgym.evaluate("pretrained", "hangman", words=strangers, split="all", lives=None)
    assert (len(strangers), result.mean_mistakes) == (912, pytest.approx(5.55, abs=0.01))


def test_guess_who_against_optimal():
    result = guessgym.evaluate("pretrained", "guess-who", opponent="optimal")
    assert result.win_rate == pytest.approx(0.669, abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "published"),
    [
        ({}, 0.658),
        ({"opponent": "optimal"}, 0.658),
        ({"rules": "official"}, 0.709),
        ({"name_questions": True}, 0.661),
        ({"combine": 2}, 0.667),
    ],
)
def test_any_board_on_the_classic_board(arguments, published):
    result = guessgym.evaluate("any-board", "guess-who", **arguments)
    assert result.win_rate == pytest.approx(published, abs=0.001)


@pytest.mark.parametrize(("characters", "family"), [(12, "lifelike"), (40, "random")])
def test_any_board_beats_greedy_at_other_sizes(characters, family):
    size = {"characters": characters, "traits": 16, "family": family}
    result = guessgym.evaluate("any-board", "guess-who-boards", split="test", boards=3, **size)
    assert result.win_rate > 0.56
