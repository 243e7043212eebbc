"""A batch of fair Hangman games."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Codes, Floats, Ints, Masks, frozen
from ..errors import GuessGymError, one_of, quoted
from ..games import Games, Options, per_game
from . import rules
from .draw import WordDraw
from .observation import PLACES
from .setup import DEFAULT_LIVES, HangmanSetup, Length, hangman_setup
from .view import HangmanView
from .word_sources import WordSource, normalize
from .words import decode, encode

if TYPE_CHECKING:
    from PIL.Image import Image


class HangmanGames(Games[HangmanSetup]):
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
    ) -> None:
        super().__init__(count, hangman_setup(words, split, split_seed, test_size, lives, length))
        self._pay_for_winning = one_of("reward", reward, ("mistakes", "win")) == "win"
        self.draw = WordDraw(self.setup, hard_words, hard_rate)
        letters = self.setup.action_count
        self._sheets = np.zeros((count, PLACES + letters + 1), np.int16)
        self._masks = np.ones((count, letters), np.int8)
        self._words = np.zeros((count, PLACES), np.uint8)
        self._hidden = np.zeros(count, np.int64)
        self._mistakes = np.zeros(count, np.int64)

    def deal(self, games: Ints, options: Options | None = None) -> None:
        options = options or {}
        if options.get("word") is None:
            self._deal_rows(games, self.draw.rows(self.chance, games, options.get("length")))
        else:
            words = per_game("word", options["word"], games, self.count)
            self._deal_words(games, [self._checked_word(word) for word in words])

    def play(self, actions: Ints) -> Floats:
        return self._guess(actions, passing=False)

    def pass_turn(self) -> Floats:
        return self._guess(np.zeros(self.count, np.int64), passing=True)

    def observations(self) -> Array:
        return self._sheets.copy()

    def masks(self) -> Masks:
        return self._masks.copy()

    def scores(self) -> dict[str, Ints]:
        return {"mistakes": self._mistakes.copy()}

    def secrets(self, game: int) -> dict[str, Any]:
        return {"word": self._word(game)}

    def view(self, game: int) -> HangmanView:
        faint = self._word(game) if self._shows_word(game) else None
        return HangmanView.of(self._sheets[game], self.setup, faint)

    def text(self, game: int) -> str:
        return self.view(game).text()

    def picture(self, game: int) -> "Image":
        from .picture import draw_gallows

        return draw_gallows(self.view(game))

    def _guess(self, letters: Ints, passing: bool) -> Floats:
        rewards = np.empty(self.count)
        rules.guess(letters, passing, self._pay_for_winning, *self._state(), rewards)
        return rewards

    def _shows_word(self, game: int) -> bool:
        return bool(self.terminated[game])

    def _word(self, game: int) -> str:
        return decode(self._words[game], self.setup.alphabet)

    def _state(self) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
        progress = self._hidden, self._mistakes, self.terminated, self.won
        return self._sheets, self._masks, self._words, *progress

    def _deal_rows(self, games: Ints, rows: Ints) -> None:
        self._start(games, self.setup.pool.codes, rows)

    def _deal_words(self, games: Ints, words: list[str]) -> None:
        self._start(games, frozen(encode(words, self.setup.alphabet)), np.arange(len(words)))

    def _start(self, games: Ints, codes: Codes, rows: Ints) -> None:
        rules.deal(games, codes, rows, self.setup.lives, *self._state())

    def _checked_word(self, given: object) -> str:
        word = normalize(given) if isinstance(given, str) else ""
        if not 1 <= len(word) <= PLACES:
            raise GuessGymError(f"a word is text of 1 to {PLACES} letters, not {quoted(given)}")
        if strange := set(word).difference(self.setup.alphabet):
            raise GuessGymError(
                f"the word {quoted(given)} has {quoted(min(strange))}, which is not in the alphabet"
            )
        return word
