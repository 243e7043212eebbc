import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from guessgym.agents.games.splicing import Splicer
from guessgym.envs.hangman.words import WordList


def made_from(words, held_out=(), alphabet="abcdefghijklmnopqrstuvwxyz"):
    known = WordList(words, alphabet)
    splicer = Splicer(known, WordList([*words, *held_out], alphabet))
    rows = np.tile(np.arange(len(known)), 600)
    codes = splicer.splice(rows, np.random.default_rng(0))
    return {"".join(alphabet[code - 2] for code in row if code) for row in np.unique(codes, axis=0)}


def plain_splices(words):
    cuts = [(word[:cut], word[cut:]) for word in words for cut in range(1, len(word) + 1)]
    return {
        head + tail
        for (head, _), (other, tail) in itertools.product(cuts, repeat=2)
        if head[-3:] == other[-3:]
    }


@given(st.sets(st.text("ab", min_size=1, max_size=5), min_size=1, max_size=4))
def test_it_makes_just_the_words_that_plain_splicing_does(words):
    assert made_from(words, alphabet="ab") == plain_splices(words)


def test_it_never_makes_a_held_out_word():
    assert made_from(["talked", "walking"]) == {"talked", "walking", "talking", "walked"}
    assert made_from(["talked", "walking"], ["talking"]) == {"talked", "walking", "walked"}


def test_it_makes_no_word_that_is_too_long():
    words = ["x" * 29 + "abc", "abc" + "y" * 29]
    assert not any("x" in word and "y" in word for word in made_from(words))


def test_fresh_splices_are_real_words_less_often():
    words = WordList(["talked", "walking"], "abcdefghijklmnopqrstuvwxyz")
    rows, real = np.zeros(2000, int), []
    for fresh in (False, True):
        made = Splicer(words, words, fresh).splice(rows, np.random.default_rng(0))
        real.append((made == words.codes[0]).all(axis=1).mean())
    assert real[1] < real[0] - 0.15
