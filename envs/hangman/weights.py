"""How likely the host is to draw each word, and the draw itself."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, frozen
from ..compiled import kernel
from ..core.engine import Options
from ..core.spec import find_game
from ..core.streams import RandomStreams
from ..errors import GuessGymError, a_few, did_you_mean, quoted
from .setup import HangmanSetup, Length, hangman_setup, of_length
from .spelling import spellings
from .word_sources import load_words, read_counts
from .words import WordList

COUNTS, EQUILIBRIUM = "counts", "equilibrium"
_FINEST = 2**53


@dataclass(frozen=True)
class WordWeights:
    """Checked weights by word, which serve any part of the list that they were given for."""

    by_word: Mapping[str, float] = field(compare=False, repr=False)
    digest: str
    tested: "WordWeights | None" = None
    """A test list's own counts, which agents are not told even for the words that they know."""

    def of(self, words: WordList) -> Floats:
        return np.array([self.by_word.get(word, 0) for word in words.words], np.float64)

    def __deepcopy__(self, memo: dict[int, Any]) -> "WordWeights":
        return self


WeightSource = str | Mapping[str, float] | WordWeights
# The equilibrium's weights depend on the split and the lengths, so they are found last.
_TO_BE_SOLVED = WordWeights({}, EQUILIBRIUM)


def load_weights(source: WeightSource, arguments: Options) -> WordWeights:
    """What `word_weights` stands for, beside the environment's other arguments."""
    if isinstance(source, WordWeights):
        return source
    words, test = arguments.get("words", "brown"), arguments.get("test_words")
    saved = arguments.get("encoding"), arguments.get("column")
    if hasattr(source, "items"):  # A pandas Series is no Mapping.
        lists = [load_words(each, *saved) for each in (words, test) if each is not None]
        weights = _checked(source)
        if others := [w for w in weights.by_word if not any(w in each.rows for each in lists)]:
            raise GuessGymError(f"word_weights has words that are not in the list: {a_few(others)}")
        return weights
    if not isinstance(source, str) or source not in (COUNTS, EQUILIBRIUM):
        raise GuessGymError(
            f"word_weights must be a mapping from words to numbers, {COUNTS!r} or {EQUILIBRIUM!r}, "
            f"not {quoted(source)}{did_you_mean(source, (COUNTS, EQUILIBRIUM))}"
        )
    if source == EQUILIBRIUM:
        return _TO_BE_SOLVED
    weights = _checked(read_counts(words, *saved))
    if test is not None and arguments.get("split") == "test":
        tested = _checked(read_counts(test, *saved))
        return WordWeights(weights.by_word, _digest(weights.digest, tested.digest), tested)
    return weights


def _checked(given: Any) -> WordWeights:
    by_word: dict[str, float] = defaultdict(float)
    spelt, _ = spellings(word for word, _ in given.items() if isinstance(word, str))
    for word, weight in given.items():
        number: Any = weight if isinstance(weight, Real) else -1
        if not isinstance(word, str) or not 0 <= number <= 1e100:
            raise GuessGymError(
                f"word_weights gives {quoted(word)} the weight {quoted(weight)}; "
                "each word needs a number from 0 to 1e100"
            )
        by_word[spelt.get(word, word)] += float(weight)
    if not any(by_word.values()):
        raise GuessGymError("word_weights are all zero; give some word a weight")
    return WordWeights(by_word, _digest(*sorted(by_word.items())))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


class WordDraw:
    """Draws one of the `hard` words with probability `hard_rate`, and otherwise by weight."""

    def __init__(
        self,
        setup: HangmanSetup,
        weights: WordWeights | None,
        hard: WordList | None,
        hard_rate: float,
    ) -> None:
        if hard is None and hard_rate:
            raise GuessGymError("hard_rate needs hard_words to draw from")
        self._pool = pool = setup.pool
        self._hard_rate = hard_rate
        self._hard_rows = np.arange(0) if hard is None else _rows_in_pool(hard, setup)
        self._tables: dict[tuple[int, int], tuple[Floats, Ints]] = {}
        self.weights = weights = _equilibrium(setup) if weights == _TO_BE_SOLVED else weights
        drawn = weights.tested if weights and weights.tested and setup.split == "test" else weights
        self._by_row = None if drawn is None else drawn.of(pool)
        if self._by_row is not None and not self._by_row.any():
            raise GuessGymError(
                f"word_weights gives no weight to any of the {len(pool):,} words in play "
                f"(split={setup.split!r}, lengths {pool.lengths[0]} to {pool.lengths[-1]})"
            )

        base = np.ones(len(pool)) if self._by_row is None else self._by_row
        self._chances = (1 - hard_rate) * base
        self._chances[self._hard_rows] += hard_rate * base.sum() / max(len(self._hard_rows), 1)
        known = np.ones(len(setup.known)) if weights is None else weights.of(setup.known)
        if setup.split != "test":  # Agents are told nothing about test words.
            first = setup.known.starts[pool.lengths[0]]
            known *= 1 - hard_rate
            known[first : first + len(pool)] = self._chances
        self.setup = replace(setup, weights=_unless_alike(known))
        self.case_weights = _unless_alike(self._chances[self._chances > 0])

    @cached_property
    def cases(self) -> WordList:
        """The words that can be drawn."""
        words = [self._pool.words[row] for row in np.flatnonzero(self._chances).tolist()]
        return self._pool if len(words) == len(self._pool) else WordList(words, self._pool.alphabet)

    def rows(self, streams: RandomStreams, games: Ints, length: Length = None) -> Ints:
        """A row of the pool for each of these games."""
        first, end = 0, len(self._pool)
        if length is not None:
            allowed = of_length(self._pool, length)
            first = int(self._pool.starts[allowed.lengths[0]])
            end = first + len(allowed)
        if self._by_row is None:
            rows = streams.below(end - first, games)
        else:
            if (first, end) not in self._tables:
                self._tables[first, end] = _alias_table(self._by_row[first:end], length)
            rows = _pick(streams.below(_FINEST, games), *self._tables[first, end])
        rows += first
        if self._hard_rate:
            hard = self._hard_rows[slice(*self._hard_rows.searchsorted((first, end)))]
            if len(hard):
                chosen = streams.uniform(games) < self._hard_rate
                rows[chosen] = hard[streams.below(len(hard), games[chosen])]
        return rows


word_draw = lru_cache(maxsize=16)(WordDraw)


def _unless_alike(weights: Floats) -> Floats | None:
    return frozen(weights) if np.ptp(weights) else None


def _rows_in_pool(hard: WordList, setup: HangmanSetup) -> Ints:
    # A word from another split would carry test words into training.
    arguments: dict[str, Any] = setup.arguments() | {"length": None}
    split = hangman_setup(**arguments).pool
    if strangers := [word for word in hard.words if word not in split.rows]:
        raise GuessGymError(f"hard_words are not in the split {setup.split!r}: {a_few(strangers)}")
    rows = [setup.pool.rows[word] for word in hard.words if word in setup.pool.rows]
    if not rows:
        raise GuessGymError("none of hard_words has the length that was asked for")
    return frozen(np.array(rows, np.int64))


def _equilibrium(setup: HangmanSetup) -> WordWeights:
    """The solver's weights for the lengths in play. Every length keeps its share of the list."""
    if setup.split == "test":
        raise GuessGymError(
            f"word_weights={EQUILIBRIUM!r} is for words that the guesser knows; "
            "set split to 'all' or 'train'"
        )
    game, pool = find_game("hangman"), setup.pool
    listed = {"words": setup.known, "length": setup.arguments()["length"]}
    plain = game.make_engine(1, listed | {"split": "all", "lives": None})
    solved = game.part("solver")(plain).host_weights()
    sizes, sums = (np.bincount(pool.lengths, each)[pool.lengths] for each in (None, solved))
    weights = dict(zip(pool.words, (solved * sizes / sums).tolist(), strict=True))
    return _checked(dict.fromkeys(setup.known.words, 1.0) | weights)


def _alias_table(weights: Floats, length: Length) -> tuple[Floats, Ints]:
    """Walker's: a row drawn evenly is kept with its share, and otherwise gives way to its alias.

    A binary search of the running sums would take as long as the rest of a game.
    """
    if not weights.any():
        raise GuessGymError(f"word_weights gives no weight to any word of length {length}")
    shares = weights / weights.sum() * len(weights)
    aliases = np.arange(len(shares))
    light, heavy = aliases[shares < 1].tolist(), aliases[shares >= 1].tolist()
    while light and heavy:
        row = light.pop()
        aliases[row] = heavy[-1]
        shares[heavy[-1]] -= 1 - shares[row]
        if shares[heavy[-1]] < 1:
            light.append(heavy.pop())
    return shares, aliases


@kernel
def _pick(numbers: Ints, shares: Floats, aliases: Ints) -> Ints:
    """Turn each random number below `_FINEST` into a row."""
    for index, number in enumerate(numbers):
        place = number / _FINEST * len(shares)
        row = int(place)
        numbers[index] = aliases[row] + (place - row < shares[row]) * (row - aliases[row])
    return numbers
