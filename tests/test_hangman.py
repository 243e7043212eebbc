import copy
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_games import PlainCheater, places

from guessgym import GuessGymError
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.words import split_order

FAIR, CHEATING = "guessgym/Hangman-v0", "guessgym/AdversarialHangman-v0"


def guess(env, letters):
    return [env.step(env.unwrapped.alphabet.index(letter)) for letter in letters][-1]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("brown", ["krystallographie", "swallowing", "liberating"]),
        ("web2", ["dubba", "unvizarded", "climatologic"]),
    ],
)
def test_the_split_follows_the_digests(words, first):
    setup = hangman_setup(words, "test")
    assert split_order(setup.pool, 0)[:3] == first
    assert len(setup.pool) == 1000
    assert sorted(setup.pool.words + setup.known.words) == sorted(setup.words.words)


def test_length_filters_after_the_split_and_not_what_agents_know():
    whole, short = hangman_setup(split="test"), hangman_setup(split="test", length=(4, 5))
    assert short.pool.words == tuple(word for word in whole.pool.words if len(word) in (4, 5))
    assert short.known is whole.known


def test_environments_and_their_copies_share_one_list():
    first, second = gym.make(FAIR).unwrapped, gym.make(FAIR).unwrapped
    assert first.setup.pool is second.setup.pool is copy.deepcopy(first).setup.pool


def test_any_word_over_the_alphabet_can_be_set():
    env = gym.make(FAIR)
    env.reset(options={"word": "Zqzq", "unknown": 1})
    *_, terminated, _, info = guess(env, "zaq")
    assert (terminated, info["word"], info["mistakes"], info["is_success"]) == (
        True,
        "zqzq",
        1,
        True,
    )


@pytest.mark.parametrize(
    ("env_id", "options", "named"),
    [
        (FAIR, {"word": "café"}, "'é'"),
        (FAIR, {"word": ""}, "1 to 32"),
        (FAIR, {"word": "a" * 33}, "1 to 32"),
        (FAIR, {"word": ["a", "b"]}, "2 values for 1"),
        (FAIR, {"length": 30}, "length 30"),
        (CHEATING, {"word": "zqzq"}, "'zqzq'"),
    ],
)
def test_a_bad_option_is_named(env_id, options, named):
    with pytest.raises(GuessGymError, match=named):
        gym.make(env_id).reset(options=options)


def dealt(options=None, **arguments):
    envs = gym.make_vec(FAIR, 4000, **arguments)
    envs.reset(seed=0, options=options)
    return Counter(envs.engine.secrets(game)["word"] for game in range(4000))


def test_words_are_drawn_evenly():
    counts = dealt(words=["a", "be", "sea", "dee"])
    assert len(counts) == 4
    assert all(900 < count < 1100 for count in counts.values())
    assert {len(word) for word in dealt({"length": 5})} == {5}


def test_hard_words_come_at_the_chosen_rate():
    hard = {"split": "all", "hard_words": ["jazz", "fox"], "hard_rate": 0.3}
    counts = dealt(**hard)
    assert counts["jazz"] + counts["fox"] == pytest.approx(1200, abs=100)
    assert dealt({"length": 4}, **hard)["jazz"] == pytest.approx(1200, abs=100)
    assert {len(word) for word in dealt({"length": 9}, **hard)} == {9}


def test_the_largest_family_at_length_five():
    env = gym.make(CHEATING, length=5)
    env.reset(seed=0)
    left = []
    for letter in "eaoiu":
        observation = guess(env, letter)[0]
        left.append(env.unwrapped.engine.fitting_counts[0])
    assert left == [2109, 1066, 534, 207, 110]
    assert observation[:6].tolist() == [1, 22, 1, 1, 1, 0]


@given(
    words=st.sets(st.text("abcd", min_size=4, max_size=5), min_size=1, max_size=150),
    turns=st.lists(st.tuples(st.sampled_from("abcde"), st.booleans()), max_size=9),
    adversary=st.sampled_from(["largest-family", "dodge"]),
    threshold=st.sampled_from([None, 3, 20]),
)
def test_the_cheater_is_consistent_and_cheats_only_when_allowed(words, turns, adversary, threshold):
    arguments = {"adversary": adversary, "cheat_threshold": threshold}
    env = gym.make(CHEATING, words=sorted(words), ghost=True, transparent=True, **arguments)
    held = env.reset(seed=len(words))[1]["ghost"]
    plain = PlainCheater(words, len(held), env.unwrapped.alphabet, 26, adversary)
    for letter, cheat in turns:
        env.unwrapped.cheat = cheat
        if not cheat or len(plain.fitting) > (threshold or len(words)):
            plain.fitting = [w for w in plain.fitting if places(w, letter) == places(held, letter)]
        plain.step(plain.alphabet.index(letter))
        observation, _, terminated, _, info = guess(env, letter)
        assert observation.tolist() == plain.observation()
        assert env.unwrapped.engine.fitting_counts[0] == len(plain.fitting)
        assert info["ghost"] in plain.fitting
        assert info.get("swapped_from") == (None if held in plain.fitting else held)
        assert info["ghost"] == held or held not in plain.fitting
        held = info["ghost"]
        if terminated:
            break


def test_the_switches_work_during_a_game():
    env = gym.make(CHEATING)
    env.reset(options={"word": "jazz"})
    env.unwrapped.transparent = env.unwrapped.ghost = True
    info = guess(env, "z")[4]
    assert info["swapped_from"] == "jazz"
    assert "z" not in info["ghost"]
    env.unwrapped.transparent = env.unwrapped.ghost = False
    assert set(guess(env, info["ghost"][0])[4]) == {"action_mask"}


def test_an_outside_host_may_only_give_an_answer_that_fits():
    env = gym.make(CHEATING, words=["ab", "ba", "bb", "cc"]).unwrapped
    env.reset(seed=0)
    assert env.engine.families(0, 0) == {0: 2, 1: 1, 2: 1}
    with pytest.raises(GuessGymError, match="no fitting word"):
        env.engine.play_answering(np.array([0]), np.array([3]))
    env.engine.play_answering(np.array([0]), np.array([2]))
    assert env.engine.secrets(0) == {"word": "ba"}
