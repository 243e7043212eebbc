"""A review's card in Hangman: the board, the words that fit, and what each letter does to them."""

from typing import NamedTuple

import numpy as np

from ...envs.arrays import Array, Ints
from ...envs.core.engine import PASS
from ...envs.hangman.hosts import Host, ask
from ...envs.hangman.setup import HangmanSetup
from ...envs.hangman.slurs import without_slurs
from ...envs.hangman.view import HangmanView
from ...envs.hangman.word_index import families_of, fitting_rows, word_index
from ..cards import UNREADABLE, Card, Choice, Mistake, counted

_MOST_WORDS_LISTED = 8
_MISS = 0


class _Guess(NamedTuple):
    """What a letter does to the words that fit."""

    letter: str
    holders: int
    chance: float
    """Of a hit: by the words' weights, and against a cheater 0 or 1."""
    words_left: float
    """How many still fit afterwards, on average."""


class Position:
    def __init__(self, setup: HangmanSetup, observation: Array, cheater: Host | None) -> None:
        self._setup, self._observation, self._cheater = setup, observation, cheater
        self._words = setup.known
        self._weights = np.ones(len(self._words))
        if setup.weights is not None and cheater is None:
            self._weights = setup.weights
        rows = fitting_rows(word_index(self._words), observation)
        self.rows: Ints = rows[self._weights[rows] > 0]
        """Those that fit and can be dealt."""

    def words(self) -> list[str]:
        return [self._words.words[row] for row in self.rows]

    def card(self, mistake: Mistake) -> Card:
        view = HangmanView.of(self._observation, self._setup)
        best = self._guess(mistake.best)
        if mistake.played == PASS:
            played, why = Choice(UNREADABLE), "An unreadable reply costs a life, and tells nothing."
        elif not self._setup.allowed(self._observation)[mistake.played]:
            played = Choice(self._setup.alphabet[mistake.played], ["guessed already"])
            why = "A repeated letter costs a life, and tells nothing."
        else:
            guess = self._guess(mistake.played)
            played, why = self._choice(guess), self._why(guess, best)
        return Card(" ".join(view.shown), self._facts(view), played, self._choice(best), why)

    def _facts(self, view: HangmanView) -> str:
        facts = []
        if view.lives < self._setup.action_count:
            facts.append(f"{view.lives_left} of {counted(view.lives, 'life', 'lives')} left.")
        facts.append(f"Missed: {' '.join(view.misses)}." if view.misses else "No misses yet.")
        fitting = counted(len(self.rows), "word fits", "words fit")
        listed = without_slurs(self.words())
        if len(listed) == len(self.rows) <= _MOST_WORDS_LISTED:
            fitting += f": {', '.join(listed)}"
        return " ".join([*facts, f"{fitting}."])

    def _guess(self, action: int) -> _Guess:
        families = families_of(self._words, self.rows, action)
        if self._cheater is None:
            total = self._weights[self.rows].sum()
            chances = {key: self._weights[rows].sum() / total for key, rows in families.items()}
        else:
            chances = {ask(self._cheater, self._words, self.rows, action): 1.0}
        return _Guess(
            letter=self._setup.alphabet[action],
            holders=len(self.rows) - len(families.get(_MISS, ())),
            chance=round(float(1 - chances.get(_MISS, 0)), 9),
            words_left=sum(chance * len(families[key]) for key, chance in chances.items()),
        )

    def _choice(self, guess: _Guess) -> Choice:
        effects = [f"in {guess.holders:,} of {counted(len(self.rows), 'word', 'words')}"]
        if self._cheater is not None:
            answer = "a hit" if guess.chance else "a miss"
            effects.append(f"the host answers with {answer}, keeping {guess.words_left:,.0f}")
        elif self._setup.weights is not None:
            effects.append(f"{guess.chance:.0%} by weight")
        return Choice(guess.letter, effects)

    def _why(self, played: _Guess, best: _Guess) -> str:
        mine, better = f"“{played.letter}”", f"“{best.letter}”"
        if not played.holders:
            return f"No word that fits has {mine}, so it is a sure miss."
        if best.chance > played.chance and self._cheater is not None:
            return f"The host grants {better}, and denies {mine}."
        if best.chance > played.chance:
            return f"A likelier letter: {better} hits {_compared(best.chance, played.chance)}."
        if round(best.words_left, 1) < round(played.words_left, 1):
            left = f"{round(best.words_left, 1):,g}, against {round(played.words_left, 1):,g}"
            if self._cheater is not None:
                return f"{better} leaves the host fewer words: {left}."
            return f"{better} is no likelier, but leaves fewer words on average: {left}."
        return f"The words that {better} leaves are easier to tell apart than those after {mine}."


def _compared(chance: float, other: float) -> str:
    digits = 0 if chance - other > 0.01 else 2
    return f"{chance:.{digits}%} of the time, against {other:.{digits}%}"
