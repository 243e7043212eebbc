"""A batch of fair Hangman games, and the rules as kernels over it."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Bools, Codes, Floats, Ints, Masks, frozen
from ..compiled import kernel
from ..core.engine import PASS, WAIT, Engine, FileArgument, Move, Options, per_game
from ..core.positions import Positions
from ..errors import GuessGymError, probability, quoted
from ..intrinsics import copy_row, fill_places, places_of
from ..readers.table import Column
from .observation import BLANK, FIRST_LETTER, PAST_END, PLACES
from .positions import check_positions, draw_known
from .setup import DEFAULT_LIVES, HangmanSetup, Length, hangman_setup
from .spelling import normalize
from .view import HangmanView
from .weights import EQUILIBRIUM, WeightSource, load_weights, word_draw
from .word_sources import BUNDLED, WordSource, is_name, load_words
from .words import WordList, decode, encode

if TYPE_CHECKING:
    from PIL.Image import Image


_ALL_PLACES = 2**PLACES - 1
_State = tuple[Array, Masks, Codes, Ints, Ints, Bools, Bools]
"""Each game's observation, mask, secret, a bit for each blank, mistakes, end and win."""


def _load_list(source: WordSource, arguments: Options) -> WordList:
    return load_words(source, arguments.get("encoding"), arguments.get("column"))


_FILES = dict.fromkeys(
    ("words", "test_words", "hard_words"), FileArgument(is_name, _load_list, BUNDLED)
) | {"word_weights": FileArgument(lambda _: True, load_weights, (EQUILIBRIUM,))}


class HangmanEngine(Engine[HangmanSetup]):
    files = MappingProxyType(_FILES)
    reset_options = ("word", "length")

    def __init__(
        self,
        count: int,
        *,
        words: WordSource = "brown",
        split: str = "train",
        split_seed: int = 0,
        test_size: int | None = None,
        lives: int | None = DEFAULT_LIVES,
        reward: str = "mistakes",
        length: Length = None,
        hard_words: WordSource | None = None,
        hard_rate: float = 0.0,
        test_words: WordSource | None = None,
        alphabet: str | None = None,
        word_weights: WeightSource | None = None,
        encoding: str | None = None,
        column: Column = None,
    ) -> None:
        given: dict[str, Any] = {"words": words, "test_words": test_words, "hard_words": hard_words}
        saved = {"split": split, "encoding": encoding, "column": column}
        read: dict[str, Any] = {
            name: None if source is None else _load_list(source, saved)
            for name, source in given.items()
        }
        # Only the file itself has counts, and an iterator of words can be read only once.
        lists = given if isinstance(word_weights, str) else read
        weights = None if word_weights is None else load_weights(word_weights, lists | saved)
        self._loaded = read | {"word_weights": weights}
        setup = hangman_setup(
            words=read["words"],
            split=split,
            split_seed=split_seed,
            test_size=test_size,
            lives=lives,
            length=length,
            test_words=read["test_words"],
            alphabet=alphabet,
            reward=reward,
        )
        rate = probability("hard_rate", hard_rate)
        self.draw = word_draw(setup, weights, read["hard_words"], rate)
        super().__init__(count, self.draw.setup)
        self._pay_for_winning = reward == "win"
        letters = self.setup.action_count
        self._observations = np.zeros((count, PLACES + letters + 1), np.int16)
        self._masks = np.ones((count, letters), np.int8)
        self._words = np.zeros((count, PLACES), np.uint8)
        self._mistakes = np.zeros(count, np.int64)
        hidden = np.zeros(count, np.int64)
        progress = hidden, self._mistakes, self.terminated, self.won
        self._state: _State = self._observations, self._masks, self._words, *progress

    @classmethod
    def for_scoring(cls, arguments: Options) -> dict[str, Any]:
        return ({} if arguments.get("test_words") is None else {"split": "test"}) | dict(arguments)

    def deal(self, games: Ints, options: Options | None = None) -> None:
        options = options or {}
        if options.get("word") is None:
            self._deal_rows(games, self.draw.rows(self.streams, games, options.get("length")))
        else:
            words = per_game("word", options["word"], games, self.count)
            self._deal_words(games, [self._checked_word(word) for word in words])

    def deal_positions(self, games: Ints, positions: Array) -> None:
        checked = Positions(games, positions)
        check_positions(self.setup, checked)
        self._deal_fitting(games, checked)
        _show(games, positions, self._state)

    def deal_codes(self, games: Ints, codes: Codes, rows: Ints) -> None:
        """Start `games[i]` with the coded word `codes[rows[i]]`, which need be in no list."""
        _deal(games, codes, rows, self.setup.lives, self._state)

    def play(self, actions: Ints) -> Floats:
        rewards = np.empty(self.count)
        _guess(actions, self.truncated, self._pay_for_winning, self._state, rewards)
        return rewards

    def play_moves(self, moves: Sequence[Move]) -> Floats:
        words = {g: m for g, m in enumerate(moves) if isinstance(m, str) and not self.over[g]}
        rewards = self.play(np.array([WAIT if isinstance(m, str) else m for m in moves], np.int64))
        for game, word in words.items():
            # The right word is played as its missing letters, which the fair rules answer.
            missing = [self.setup.alphabet.find(c) for c in set(word) - set(self.view(game).shown)]
            for letter in missing if self._admits(game, word) else [PASS]:
                alone = np.where(np.arange(self.count) == game, letter, WAIT)
                rewards += HangmanEngine.play(self, alone)
        return rewards

    def observations(self) -> Array:
        return self._observations.copy()

    def masks(self) -> Masks:
        return self._masks.copy()

    def scores(self) -> Ints:
        return self._mistakes.copy()

    def case_count(self) -> int:
        return len(self.draw.cases)

    def case_options(self, cases: range) -> Options:
        return {"word": self.draw.cases.words[cases.start : cases.stop]}

    def case_weights(self) -> Floats | None:
        return self.draw.case_weights

    def loaded_arguments(self) -> dict[str, Any]:
        return self._loaded | self.setup.arguments()

    def secrets(self, game: int) -> dict[str, Any]:
        return {"word": self._word(game)}

    def view(self, game: int) -> HangmanView:
        faint = self._word(game) if self._shows_word(game) else None
        return HangmanView.of(self._observations[game], self.setup, faint)

    def text(self, game: int) -> str:
        return self.view(game).text()

    def picture(self, game: int) -> "Image":
        from .picture import draw_gallows

        return draw_gallows(self.view(game))

    def _admits(self, game: int, word: str) -> bool:
        """The host's answer to a guess of the whole word."""
        return word == self._word(game)

    def _shows_word(self, game: int) -> bool:
        return bool(self.terminated[game])

    def _word(self, game: int) -> str:
        return decode(self._words[game], self.setup.alphabet)

    def _deal_rows(self, games: Ints, rows: Ints) -> None:
        self.deal_codes(games, self.setup.pool.codes, rows)

    def _deal_fitting(self, games: Ints, positions: Positions) -> None:
        rows = draw_known(self.setup, positions, self.streams.uniform(games), any_word=False)
        self.deal_codes(games, self.setup.known.codes, rows)

    def _deal_words(self, games: Ints, words: list[str]) -> None:
        self.deal_codes(games, frozen(encode(words, self.setup.alphabet)), np.arange(len(words)))

    def _checked_word(self, given: object) -> str:
        word = normalize(given) if isinstance(given, str) else ""
        if not 1 <= len(word) <= PLACES:
            raise GuessGymError(f"a word is text of 1 to {PLACES} letters, not {quoted(given)}")
        if strange := set(word).difference(self.setup.alphabet):
            raise GuessGymError(
                f"the word {quoted(given)} has {quoted(min(strange))}, which is not in the alphabet"
            )
        return word


@kernel
def _deal(games: Ints, codes: Codes, rows: Ints, lives: int, state: _State) -> None:
    """Start `games[i]` with the word `codes[rows[i]]`."""
    observations, masks, words, hidden, mistakes, over, won = state
    # A loop of its own, so that the waits for memory overlap.
    for index, game in enumerate(games):
        copy_row(words, game, codes, rows[index])
    for game in games:
        hidden[game] = _ALL_PLACES ^ places_of(words, game, PAST_END)
        for column in range(observations.shape[1]):
            observations[game, column] = 0
        for letter in range(masks.shape[1]):
            masks[game, letter] = 1
        fill_places(observations, game, hidden[game], BLANK)
        observations[game, -1] = lives
        mistakes[game] = 0
        over[game] = won[game] = False


@kernel
def _show(games: Ints, positions: Array, state: _State) -> None:
    """Move `games[i]`, just dealt a word that fits, on to `positions[i]`."""
    observations, masks, _, hidden, mistakes, _, _ = state
    for index, game in enumerate(games):
        mistakes[game] = observations[game, -1] - positions[index, -1]
        hidden[game] = places_of(positions, index, BLANK)
        for column in range(observations.shape[1]):
            observations[game, column] = positions[index, column]
        for letter in range(masks.shape[1]):
            masks[game, letter] = 1 - positions[index, PLACES + letter]


@kernel
def _guess(
    letters: Ints, truncated: Bools, pay_for_winning: bool, state: _State, rewards: Floats
) -> None:
    """Guess a letter, PASS or WAIT in every game that is not over.

    Hits and ends are too erratic for a processor to predict, so this is arithmetic, not branches.
    """
    observations, masks, words, hidden, mistakes, over, won = state
    for game in range(len(letters)):
        letter = max(letters[game], 0)
        live = (letters[game] != WAIT) & (1 - (over[game] | truncated[game]))
        heard = live & (letters[game] >= 0)
        # A repeated letter has no hidden places left, which makes it a mistake.
        found = places_of(words, game, FIRST_LETTER + letter) & hidden[game] & -heard
        mistake = live & (found == 0)
        lives = observations[game, -1] - mistake
        fill_places(observations, game, found, FIRST_LETTER + letter)
        observations[game, np.uint64(PLACES + letter)] |= heard
        observations[game, -1] = lives
        masks[game, np.uint64(letter)] &= 1 - heard
        hidden[game] ^= found
        mistakes[game] += mistake
        solved, hanged = hidden[game] == 0, lives == 0
        won[game] = solved
        over[game] = solved | hanged
        rewards[game] = live * (int(solved) - int(hanged)) if pay_for_winning else -mistake
