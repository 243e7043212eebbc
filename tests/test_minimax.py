import pickle
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guessgym.baselines.hangman.minimax import Minimax
from guessgym.envs.errors import GuessGymError
from guessgym.envs.hangman.minimax import best_guess, solve_lengths, solver, worst_answer
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.word_sources import load_words
from guessgym.envs.hangman.words import WordList
from guessgym.experiments.evaluation import evaluate

CHEATER = "guessgym/AdversarialHangman-v0"
FAIR = "guessgym/Hangman-v0"
BROWN = [25, 15, 15, 13, 10, 9, 8, 6, 4, 4, 3, 3, 2, 2, 2, 1, 1, 0, 0, 0, 0, 0]
WIDE_ALPHABET = "".join(chr(0x4E00 + n) for n in range(250))


def families(words, letter):
    found = defaultdict(list)
    for word in words:
        found[sum(1 << place for place, c in enumerate(word) if c == letter)].append(word)
    return {answer: tuple(family) for answer, family in found.items()}


def cost(words, letter):
    return max(value(family) + (not answer) for answer, family in families(words, letter).items())


@cache
def value(words):
    """Unpruned minimax."""
    splitting = [c for c in set("".join(words)) if len(families(words, c)) > 1]
    return min((cost(words, letter) for letter in splitting), default=0)


def check_a_game_of_poor_play(words, chance):
    """Both sides' moves match unpruned search at each turn, with random guesses and answers."""
    standing = words.words
    allowed = np.ones(len(words.alphabet), bool)
    assert solve_lengths(words)[0].lower == value(standing)
    used = sorted(set("".join(standing)))
    for letter in chance.sample(used, len(used)):
        rows = np.array([words.rows[word] for word in standing])
        perfect = [
            index
            for index, c in enumerate(words.alphabet)
            if allowed[index] and c in used and cost(standing, c) == value(standing)
        ]
        assert best_guess(words, rows, allowed) == next(iter(perfect), None)
        options = families(standing, letter)
        worst = min(
            options,
            key=lambda a: (-value(options[a]) - (not a), -len(options[a]), a.bit_count(), a),
        )
        assert worst_answer(words, rows, words.alphabet.index(letter)) == worst
        standing = options[chance.choice([worst, max(options, key=lambda a: len(options[a]))])]
        allowed[words.alphabet.index(letter)] = False


def random_words(chance, letters, length, count):
    weights = [1 / (rank + 2) for rank in range(len(letters))]
    return {"".join(chance.choices(letters, weights, k=length)) for _ in range(count)}


@given(
    st.integers(1, 5).flatmap(
        lambda n: st.sets(st.text("abcdefg", min_size=n, max_size=n), min_size=1, max_size=30)
    ),
    st.randoms(),
)
def test_small_lists_match_unpruned_search(words, chance):
    check_a_game_of_poor_play(WordList(words, "abcdefg"), chance)


@pytest.mark.parametrize("seed", range(24))
def test_dense_lists_match_unpruned_search(seed):
    chance = random.Random(seed)
    words = random_words(chance, "abcdefghij", 2 + seed % 3, chance.randrange(30, 160))
    check_a_game_of_poor_play(WordList(words, "abcdefghij"), chance)


@pytest.mark.parametrize("seed", range(12))
def test_letters_that_share_a_bit_are_told_apart(seed):
    chance = random.Random(seed)
    letters = [WIDE_ALPHABET[64 * block + bit] for block in range(3) for bit in (0, 61, 62)]
    words = random_words(chance, letters, 2 + seed % 3, 50)
    check_a_game_of_poor_play(WordList(words, WIDE_ALPHABET), chance)


def test_pauses_and_a_tiny_table_change_nothing(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_ENTRIES", 16)
    monkeypatch.setattr(solver, "_EFFORT_BETWEEN_PAUSES", 1)
    chance = random.Random(99)
    check_a_game_of_poor_play(WordList(random_words(chance, "abcdefg", 3, 80), "abcdefg"), chance)


def test_threads_share_a_solver():
    words = WordList(random_words(random.Random(5), "abcdefghi", 3, 150), "abcdefghi")
    rows = np.arange(len(words))
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda letter: worst_answer(words, rows, letter), range(9))
    for letter, answer in zip(words.alphabet, answers, strict=True):
        family = families(words.words, letter)[answer]
        assert value(family) + (not answer) == cost(words.words, letter)


def test_a_letter_elsewhere_in_the_word_is_found_for_free():
    assert solve_lengths(load_words(["bill", "dill", "lill"]))[0].lower == 1
    assert solve_lengths(load_words(["bob", "mom", "pop"]))[0].lower == 2


def test_the_brown_table():
    values = solve_lengths(load_words("brown"), seconds=float("inf"))
    assert [(found.lower, found.upper) for found in values] == [(n, n) for n in BROWN]


@pytest.mark.parametrize("length", [1, 4, 6, 8, 12, 18])
def test_perfect_players_make_the_value_and_no_one_does_better(length):
    settings = {"adversary": "minimax", "length": length, "episodes": 4}
    assert set(evaluate("minimax", CHEATER, **settings).per_episode.scores) == {BROWN[length - 1]}
    for agent in ("candidates", "unigram", "random"):
        assert evaluate(agent, CHEATER, **settings).per_episode.scores.min() >= BROWN[length - 1]


@pytest.mark.parametrize("length", [4, 8])
def test_no_known_word_costs_the_guesser_more_than_the_value(length):
    result = evaluate("minimax", FAIR, split="all", lives=None, length=length)
    assert result.per_episode.scores.max() == BROWN[length - 1]


def test_the_guesser_finishes_unknown_words_without_repeating_itself():
    setup = hangman_setup(["cat", "cot", "dog", "bird"], split="all", lives=None)
    agent = pickle.loads(pickle.dumps(Minimax(setup)))
    for word in ("cut", "zzz", "quartz"):
        observation = np.zeros(59, np.int16)
        observation[: len(word)] = 1
        while (observation[:32] == 1).any():
            letter = int(agent.predict(observation)[0])
            assert not observation[32 + letter]
            observation[32 + letter] = 1
            observation[[at for at, c in enumerate(word) if c == setup.alphabet[letter]]] = (
                2 + letter
            )


def test_play_past_the_effort_allowed_is_refused(monkeypatch):
    monkeypatch.setattr(solver, "MOST_EFFORT", 1000)
    words = random_words(random.Random(1), "abcdefghijklmnop", 3, 500)
    for agent, adversary in (("minimax", "dodge"), ("unigram", "minimax")):
        with pytest.raises(GuessGymError, match="too hard for exact minimax play"):
            evaluate(agent, CHEATER, words=sorted(words), adversary=adversary, episodes=1)
