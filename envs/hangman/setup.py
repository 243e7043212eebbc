"""What both sides know before a game of Hangman starts. Agents are built from this alone."""

import hashlib
import warnings
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from gymnasium.spaces import MultiDiscrete

from ..arrays import Array, Bools, Floats
from ..core.engine import Setup, WordLists
from ..errors import GuessGymError, GuessGymWarning, a_few, one_of, quoted, whole_number
from . import observation
from .observation import PLACES
from .spelling import normalize, playable
from .word_sources import WordSource, load_words
from .words import MOST_LETTERS, WordList, hold_out, with_lengths

Length = int | tuple[int, int] | None

DEFAULT_LIVES = 6
_LARGEST_DEFAULT_TEST_SPLIT = 1000


@dataclass(frozen=True)
class HangmanSetup(Setup):
    words: WordList
    """The whole list."""
    known: WordList
    """What agents may learn from: the train split, or the whole list where the split is "all"."""
    pool: WordList
    """What the host draws from: the split, filtered by length."""
    split: str
    split_seed: int
    test_size: int
    lives: int
    test_words: WordList | None = None
    """A test list that was given apart."""
    reward: str = "mistakes"
    """What the guesser is paid for: "mistakes" or "win"."""
    weights: Floats | None = field(default=None, compare=False, repr=False)
    """For each row of `known`, in proportion to its chance of being drawn; None where all alike."""
    weights_digest: str = field(default="", init=False)
    """Stands for `weights` where setups are compared or hashed."""

    def __post_init__(self) -> None:
        if self.weights is not None:
            digest = hashlib.sha256(self.weights.tobytes()).hexdigest()
            object.__setattr__(self, "weights_digest", digest)

    @property
    def alphabet(self) -> str:
        return self.words.alphabet

    @property
    def rulebook(self) -> object:
        return self.alphabet

    @property
    def action_count(self) -> int:
        return len(self.alphabet)

    def arguments(self) -> dict[str, Any]:
        """Those that put the same words in play again."""
        if self.test_words is None:
            lists = {
                "words": self.words,
                "split_seed": self.split_seed,
                "test_size": self.test_size,
            }
        else:
            lists = {"words": self.known, "test_words": self.test_words}
        lengths = self.pool.lengths[[0, -1]].tolist()
        return lists | {"split": self.split, "length": tuple(lengths), "alphabet": None}

    @property
    def action_labels(self) -> str:
        return self.alphabet

    def word_lists(self) -> WordLists:
        tested = self.pool.words if self.split == "test" else ()
        return WordLists(self.pool.words, self.known.words, tested)

    @cached_property
    def observation_space(self) -> MultiDiscrete:
        return observation.observation_space(len(self.alphabet))

    def allowed(self, observations: Array) -> Bools:
        """The action masks, which follow from the observations."""
        mask: Bools = observation.guessed(observations) == 0
        return mask


def hangman_setup(
    words: WordSource = "brown",
    split: str = "train",
    split_seed: int = 0,
    test_size: int | None = None,
    lives: int | None = DEFAULT_LIVES,
    length: Length = None,
    test_words: WordSource | None = None,
    alphabet: str | None = None,
    reward: str = "mistakes",
) -> HangmanSetup:
    one_of("reward", reward, ("mistakes", "win"))
    one_of("split", split, ("train", "test", "all"))
    split_seed = whole_number("split_seed", split_seed, 0)
    listed, apart = _over(load_words(words), alphabet), None
    if test_words is None:
        if test_size is None:
            test_size = min(len(listed) // 10, _LARGEST_DEFAULT_TEST_SPLIT)
        test_size = whole_number("test_size", test_size, 0, len(listed) - (split != "all"))
        known, test = (
            (listed, listed) if split == "all" else hold_out(listed, split_seed, test_size)
        )
    elif test_size is not None or split_seed:
        raise GuessGymError("test_words is the test split, so it takes no test_size or split_seed")
    else:
        listed, known, test, shared = _joined(listed, _over(load_words(test_words), alphabet))
        apart, test_size = test, len(test)
        if shared:
            overlap = f"{len(shared):,} of the {test_size:,} test_words are in words too"
            warnings.warn(f"{overlap}: {a_few(shared)}", GuessGymWarning, stacklevel=2)
    pool = test if split == "test" else known
    if not pool:
        raise GuessGymError(
            f"the test split of these {len(listed):,} words is empty; set test_size or split='all'"
        )
    if (letters := len(listed.alphabet)) > MOST_LETTERS:
        raise GuessGymError(
            f"the words use {letters:,} different letters; the limit is {MOST_LETTERS}, "
            "so set alphabet= to the letters to play with"
        )
    # The default must suit an alphabet of under six letters too, which cannot hold six lives.
    most_lives = max(letters, DEFAULT_LIVES)
    lives = letters if lives is None else min(whole_number("lives", lives, 1, most_lives), letters)
    pool = of_length(pool, length)
    return HangmanSetup(listed, known, pool, split, split_seed, test_size, lives, apart, reward)


@lru_cache(maxsize=16)
def _joined(words: WordList, test: WordList) -> tuple[WordList, WordList, WordList, list[str]]:
    """Both lists together, each of them over the letters of both, and the words that they share."""
    alphabet = "".join(sorted({*words.alphabet, *test.alphabet}))
    lists = {*words.words, *test.words}, words.words, test.words
    listed, known, tested = (WordList(each, alphabet) for each in lists)
    return listed, known, tested, [word for word in test.words if word in words.rows]


def _over(words: WordList, alphabet: object) -> WordList:
    if alphabet is None:
        return words
    letters = set(normalize(alphabet)) - {" "} if isinstance(alphabet, str) else set()
    if not 0 < len(letters) <= MOST_LETTERS or not all(playable(f"a{c}") for c in letters):
        raise GuessGymError(
            f"alphabet must be up to {MOST_LETTERS} letters written out, not {quoted(alphabet)}"
        )
    return _spelt_with(words, "".join(sorted(letters)))


@lru_cache(maxsize=16)
def _spelt_with(words: WordList, alphabet: str) -> WordList:
    letters = set(alphabet)
    others = [word for word in words.words if not letters.issuperset(word)]
    if len(others) == len(words):
        raise GuessGymError(f"no word is spelt with the alphabet {quoted(alphabet)} alone")
    if others:
        notice = f"skipped {len(others):,} word(s) with letters outside the alphabet"
        warnings.warn(f"{notice}: {a_few(others)}", GuessGymWarning, stacklevel=2)
    return WordList(set(words.words).difference(others), alphabet)


def of_length(pool: WordList, length: Length) -> WordList:
    """The words that a `length` argument lets through; an error where there are none."""
    if length is None:
        return pool
    bounds = length if isinstance(length, tuple | list) else (length, length)
    if len(bounds) != 2:
        raise GuessGymError(f"length must be a number or (shortest, longest), not {quoted(length)}")
    shortest, longest = (whole_number("length", bound, 1, PLACES) for bound in bounds)
    kept = with_lengths(pool, shortest, longest)
    if not kept:
        raise GuessGymError(
            f"no word in play has length {length}; "
            f"their lengths run from {pool.lengths[0]} to {pool.lengths[-1]}"
        )
    return kept
