"""What both sides know before a game of Hangman starts. Agents are built from this alone."""

from dataclasses import dataclass
from functools import cached_property

from gymnasium.spaces import MultiDiscrete

from ..arrays import Array, Bools
from ..errors import GuessGymError, one_of, quoted, whole_number
from . import observation
from .observation import PLACES
from .word_sources import WordSource, load_words
from .words import WordList, hold_out, with_lengths

Length = int | tuple[int, int] | None

DEFAULT_LIVES = 6
_LARGEST_DEFAULT_TEST_SPLIT = 1000


@dataclass(frozen=True)
class HangmanSetup:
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

    @property
    def alphabet(self) -> str:
        return self.words.alphabet

    @property
    def rulebook(self) -> object:
        return self.alphabet

    @property
    def action_count(self) -> int:
        return len(self.alphabet)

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
) -> HangmanSetup:
    one_of("split", split, ("train", "test", "all"))
    split_seed = whole_number("split_seed", split_seed, 0)
    whole = load_words(words)
    if test_size is None:
        test_size = min(len(whole) // 10, _LARGEST_DEFAULT_TEST_SPLIT)
    test_size = whole_number("test_size", test_size, 0, len(whole) - (split != "all"))
    known, test = (whole, whole) if split == "all" else hold_out(whole, split_seed, test_size)
    pool = test if split == "test" else known
    if not pool:
        raise GuessGymError(
            f"the test split of these {len(whole):,} words is empty; set test_size or split='all'"
        )
    letters = len(whole.alphabet)
    # The default must suit an alphabet of under six letters too, which cannot hold six lives.
    most_lives = max(letters, DEFAULT_LIVES)
    lives = letters if lives is None else min(whole_number("lives", lives, 1, most_lives), letters)
    return HangmanSetup(whole, known, of_length(pool, length), split, split_seed, test_size, lives)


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
