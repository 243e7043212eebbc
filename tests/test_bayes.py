import itertools
import pickle
import random
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guessgym.baselines.hangman.bayes import Bayes
from guessgym.baselines.hangman.language import analogies, lattice, model, ngram_tree
from guessgym.envs.hangman.setup import hangman_setup
from guessgym.envs.hangman.word_sources import load_words
from guessgym.envs.hangman.words import WordList, decode, encode
from guessgym.experiments.evaluation import evaluate

FAIR = "guessgym/Hangman-v0"
WIDE_ALPHABET = "".join(chr(0x4E00 + n) for n in range(250))
small_lists = st.sets(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=40)


def spell_out(nodes, alphabet):
    """The tree as a dictionary by text, with ^ and $ for the marks."""
    texts = [""] * (len(nodes) - 1)
    for parent in range(len(texts)):
        for child in range(nodes[parent]["first_child"], nodes[parent + 1]["first_child"]):
            texts[child] = texts[parent] + f"$^{alphabet}"[nodes[child]["code"]]
    return dict(zip(texts, nodes, strict=False))


def plain_model(tree):
    """The chance of a code after a history, and of a whole word, from the definitions."""

    def endings(history):
        return [history[at:] for at in range(len(history) + 1) if history[at:] in tree]

    def step(history, code):
        weight = 1.0
        for context in endings(history):
            if context + code in tree:
                return weight * float(tree[context + code]["chance"])
            weight *= float(tree[context]["backoff"])

    @cache
    def word_chance(word, whole=True):
        chance, total = 1.0, 0.0
        for at, letter in enumerate(word):
            chance *= step("^" + word[:at], letter)
            head = tree.get("^" + word[: at + 1])
            if head is not None and head["restart"]:
                total += chance * float(head["restart"]) * word_chance(word[at + 1 :], False)
        weight = lattice.KNOWN_WORD_WEIGHT if whole and f"^{word}$" in tree else 1
        return total + chance * step("^" + word, "$") * weight

    return step, word_chance


def observe(word, guessed, alphabet):
    flags = np.array([letter in guessed for letter in alphabet])
    codes = encode([word], alphabet)[0].astype(np.int16)
    codes[[at for at, letter in enumerate(word) if letter not in guessed]] = 1
    return np.concatenate([codes, flags, [1]]).astype(np.int16)


def check_against_enumeration(words, secret, guessed):
    fitted, alphabet = model.SpellingModel(words), words.alphabet
    _, word_chance = plain_model(spell_out(fitted.nodes, alphabet))
    spellings = (decode(codes, alphabet) for codes in fitted.listed)
    expected = dict(zip(spellings, fitted.listed_chances, strict=True))
    left = [letter for letter in alphabet if letter not in guessed]
    fitting = map("".join, itertools.product(*([c] if c in guessed else left for c in secret)))
    chances = {word: word_chance(word) + expected.get(word, 0) for word in fitting}
    holding = [sum(chance for word, chance in chances.items() if c in word) for c in left]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "CUTOFF", 0.0)
        found = fitted.letter_chances(observe(secret, guessed, alphabet))
    wanted = np.array(holding) / sum(chances.values())
    assert found[[alphabet.index(c) for c in left]] == pytest.approx(wanted, abs=1e-4)


@given(small_lists)
def test_the_tree_holds_each_ngram_and_its_chances_sum_to_one(words):
    tree = spell_out(model.SpellingModel(WordList(words, "abcd")).nodes, "abcd")
    marked = [f"^{word}$" for word in words]
    ngrams = {
        w[at : at + n] for w in marked for at in range(len(w)) for n in range(model.ORDER + 1)
    }
    prefixes = {word[:n] for word in marked for n in range(len(word) + 1)}
    assert set(tree) == ngrams | prefixes | set("abcd")
    step, _ = plain_model(tree)
    for history in tree:
        assert sum(step(history, code) for code in "abcd$") == pytest.approx(1, abs=1e-5)


@given(small_lists, st.text("abcd", min_size=1, max_size=4), st.sets(st.sampled_from("abc")))
def test_letter_chances_match_enumeration(words, secret, guessed):
    check_against_enumeration(WordList(words, "abcd"), secret, guessed)


@pytest.mark.parametrize("secret", ["reworking", "talking", "unworked", "walked", "overworkings"])
def test_compounds_analogies_and_known_words_match_enumeration(secret):
    stems = ["walk", "work", "mark", "bark", "lurk", "milk"]
    words = {stem + ending for stem in stems for ending in ("", "ed", "ing", "s")}
    words |= {"talk", "talked", "rework", "remark", "unmarked", "overwork", "overworking"}
    words = load_words(sorted(words))
    check_against_enumeration(words, secret, set(words.alphabet) - set("nglx"))


def test_more_letters_than_lanes_match_enumeration():
    chance, alphabet = random.Random(0), WIDE_ALPHABET[:70]
    words = {"".join(chance.choices(alphabet, k=chance.randint(1, 4))) for _ in range(300)}
    check_against_enumeration(WordList(words, alphabet), alphabet[3:6], {alphabet[4], alphabet[40]})


def plain_analogies(words):
    by_stem, uses, shared, support = defaultdict(list), Counter(), Counter(), Counter()
    for word in words:
        for cut in range(max(3, len(word) - 5), len(word) + 1):
            by_stem[word[:cut]].append(word[cut - 1 :])
            uses[word[cut - 1 :]] += 1
    for endings in by_stem.values():
        shared.update(itertools.permutations(endings, 2))
    swaps = defaultdict(dict)
    for (old, new), count in shared.items():
        if old[1:2] != new[1:2] and (count - 1) / (uses[old] + 2) > 0.02:
            swaps[old][new] = (count - 1) / (uses[old] + 2)
    for stem, endings in by_stem.items():
        for old in endings:
            support.update({stem[:-1] + new: rate for new, rate in swaps[old].items()})
    return {word: rate for word, rate in support.items() if word not in words and len(word) <= 32}


def test_analogies_match_a_plain_count():
    words = {word for word in hangman_setup().known.words if word.startswith("gr")}
    words.add("x" * 27 + "grade")
    listed = WordList(words, load_words("brown").alphabet)
    codes, support = analogies.analogies(listed.codes)
    found = {decode(row, listed.alphabet): rate for row, rate in zip(codes, support, strict=True)}
    assert len(found) > 100
    assert found == pytest.approx(plain_analogies(words))


def test_it_meets_its_target_on_unseen_brown_words():
    mistakes = evaluate("bayes", FAIR, split="test", lives=None).per_episode.scores
    assert mistakes.mean() <= 4.5
    assert (mistakes < 6).mean() >= 0.69


def test_it_depends_on_the_known_words_alone():
    held_out = hangman_setup(load_words("brown").words[5000:5600], split="test")
    alone = hangman_setup(held_out.known, split="all")
    boards = [observe(word, "eat", alone.alphabet) for word in held_out.pool.words]
    copy = pickle.loads(pickle.dumps(Bayes(alone)))
    assert (Bayes(held_out).predict(boards)[0] == copy.predict(boards)[0]).all()


@pytest.mark.parametrize("words", [["a"], ["я"], ["z" * 32], ["ab", "ba"], ["γάτα", "σκύλος"]])
def test_it_learns_from_the_smallest_lists(words):
    assert evaluate("bayes", FAIR, words=words, split="all", lives=None).mean_mistakes < 4


def test_it_plays_on_when_every_memory_limit_binds(monkeypatch):
    monkeypatch.setattr(model, "_MOST_LETTERS_FITTED", 20_000)
    monkeypatch.setattr(model, "CUTOFF", 0.0)
    monkeypatch.setattr(ngram_tree, "_MOST_NODES", 30_000)
    for limit in ("_MOST_PAIRS", "_MOST_SUGGESTIONS", "_MOST_WORDS"):
        monkeypatch.setattr(analogies, limit, 50)
    chance = random.Random(0)
    words = {"".join(chance.choices(WIDE_ALPHABET, k=8)) for _ in range(4000)}
    fitted = model.SpellingModel(WordList(words, WIDE_ALPHABET))
    assert len(fitted.nodes) < 70_000
    chances = fitted.letter_chances(observe(WIDE_ALPHABET[:32], "", WIDE_ALPHABET))
    # Thirty-two draws from 250 letters.
    assert chances == pytest.approx(np.full(250, 1 - (249 / 250) ** 32), abs=0.06)


def test_any_observation_gets_a_letter_not_yet_guessed():
    setup = hangman_setup(["cat", "dog", "bird"], split="all")
    setup.observation_space.seed(0)
    boards = np.array([setup.observation_space.sample() for _ in range(200)])
    boards[0, :32], boards[1, :32], boards[2, 32:57] = 0, 1, 1
    boards[:, 57] = 0
    guesses = Bayes(setup).predict(boards)[0]
    assert setup.allowed(boards)[np.arange(200), guesses].all()
