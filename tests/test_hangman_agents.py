from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_games import PlainHangman, places

import guessgym
from guessgym.baselines.hangman import AGENTS

ID = "guessgym/Hangman-v0"
WORDS = st.text("abcd", min_size=1, max_size=6)


@pytest.mark.parametrize(
    ("agent", "mistakes", "wins"),
    [
        ("unigram", 10.342, 0.144),
        ("length-unigram", 10.286, 0.137),
        ("bigram", 8.715, 0.235),
        ("interpolated", 7.704, 0.332),
    ],
)
def test_the_figures_on_unseen_words(agent, mistakes, wins):
    assert guessgym.evaluate(agent, ID, split="test", lives=None).mean_mistakes == mistakes
    assert guessgym.evaluate(agent, ID, split="test").win_rate == wins


def test_random_makes_the_expected_mistakes():
    result = guessgym.evaluate("random", ID, split="test", lives=None, episodes=20_000)
    assert result.mean_mistakes == pytest.approx(16.688, abs=0.1)


def test_candidates_on_known_words():
    mistakes = guessgym.evaluate("candidates", ID, split="all", lives=None).per_episode.scores
    assert (mistakes.sum(), (mistakes < 6).sum()) == (85_877, 37_108)


def position(known, word, guessed):
    env = gym.make(ID, words=sorted(known), split="all")
    plain = PlainHangman(word, env.unwrapped.alphabet, 26)
    for letter in guessed:
        plain.step(plain.alphabet.index(letter))
    return env, np.array([plain.observation()], np.int16)


@given(st.sets(WORDS, min_size=1, max_size=140), WORDS, st.sets(st.sampled_from("abcde")))
def test_candidates_counts_as_a_plain_filter_does(known, word, guessed):
    env, seen = position(known, word, guessed)
    fitting = [
        other
        for other in known
        if len(other) == len(word) and all(places(other, c) == places(word, c) for c in guessed)
    ]
    holders = Counter(letter for other in fitting for letter in set(other) - guessed)
    expected = guessgym.make_agent("interpolated", env).predict(seen)[0]
    if holders:
        expected = env.unwrapped.alphabet.index(min(holders, key=lambda c: (-holders[c], c)))
    assert guessgym.make_agent("candidates", env).predict(seen)[0] == expected


@given(st.sets(WORDS, min_size=1, max_size=20), WORDS, st.sets(st.sampled_from("abcde")))
def test_interpolated_scores_as_the_plain_formula_does(known, word, guessed):
    env, seen = position(known, word, guessed)
    alphabet = env.unwrapped.alphabet

    def chance(letter, context, step):
        texts = [f"^{other[::step]}" for other in known]
        follow = [t[i] for t in texts for i in range(1, len(t)) if t[:i].endswith(context)]
        return (follow.count(letter) + 0.01) / (len(follow) + 0.26)

    shown = "".join(c if c in guessed else "_" for c in word)
    expected = np.array([0.1 * shown.count("_") * chance(c, "", 1) for c in alphabet])
    for step in (1, -1):
        text = f"^{shown[::step]}"
        for blank in (i for i, c in enumerate(text) if c == "_"):
            for size, weight in ((1, 0.2), (2, 0.7)):
                if blank >= size and "_" not in (context := text[blank - size : blank]):
                    expected += [weight * chance(c, context, step) for c in alphabet]
    assert guessgym.make_agent("interpolated", env).scores(seen)[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", AGENTS)
def test_every_agent_wins_every_word_of_another_alphabet_without_repeats(name):
    words = ["ёж", "мёд", "дом", "дым", "жар", "рама", "мама", "драма", "мода", "ода", "да", "рожь"]
    envs = gym.make_vec(ID, 12, words=words, test_size=3, lives=None, autoreset_mode="Disabled")
    agent = guessgym.make_agent(name, envs, seed=0)
    seen, info = envs.reset(options={"word": words})
    over = np.zeros(12, bool)
    while not over.all():
        actions, _ = agent.predict(seen)
        assert info["action_mask"][np.arange(12), actions][~over].all()
        seen, _, over, _, info = envs.step(actions)
    assert info["is_success"].all()


def test_predict_takes_one_observation_or_a_batch_in_any_number_type():
    envs = gym.make_vec(ID, 8)
    agent = guessgym.make_agent("bigram", envs)
    envs.reset(seed=0)
    seen = envs.step(np.arange(8))[0]
    singly = [agent.predict(row.tolist())[0] for row in seen]
    assert singly[0].shape == ()
    assert agent.predict(seen.astype(np.float32))[0].tolist() == singly
    with pytest.raises(guessgym.GuessGymError, match="shape"):
        agent.predict(seen[:, 1:])
    with pytest.raises(guessgym.GuessGymError, match="outside the observation space"):
        agent.predict(seen + 90)


def test_random_stays_random_and_follows_its_seed():
    env = gym.make(ID)
    batch = np.tile(env.reset(seed=0)[0], (500, 1))
    first, again, other = (
        guessgym.make_agent("random", env, seed).predict(batch, deterministic=True)[0].tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len(set(first)) == 26
