import tracemalloc

import gymnasium as gym
import numpy as np
import pytest

import guessgym
from guessgym.baselines.hangman import ngrams


def games(letters, words):
    generator = np.random.default_rng(0)
    lengths = generator.integers(1, 12, words)
    listed = ["".join(map(chr, 0x4E00 + generator.integers(0, letters, n))) for n in lengths]
    return gym.make_vec("guessgym/Hangman-v0", 50, words=listed, split="all", lives=None)


@pytest.mark.parametrize("name", ["bigram", "interpolated"])
def test_scores_are_the_same_with_and_without_a_table(monkeypatch, name):
    envs = games(letters=8, words=200)
    known, terms_of = envs.unwrapped.setup.known, getattr(ngrams, f"_{name}_terms").__wrapped__
    tabled = terms_of(known)
    monkeypatch.setattr(ngrams, "_MOST_TABLE_CELLS", 0)
    sparse = terms_of(known)
    assert (len(tabled.table) > 0, len(sparse.table)) == (True, 0)
    agent, (seen, _) = guessgym.make_agent(name, envs), envs.reset(seed=0)
    for _ in range(8):
        assert (ngrams._score(seen, tabled) == ngrams._score(seen, sparse)).all()
        seen, *_ = envs.step(agent.predict(seen)[0])


@pytest.mark.parametrize("terms_of", [ngrams._bigram_terms, ngrams._interpolated_terms])
def test_memory_follows_the_words_and_not_the_cube_of_the_alphabet(terms_of):
    known = games(letters=250, words=2000).unwrapped.setup.known
    tracemalloc.start()
    try:
        terms_of.__wrapped__(known)
        assert tracemalloc.get_traced_memory()[1] < len(known.alphabet) ** 3
    finally:
        tracemalloc.stop()
