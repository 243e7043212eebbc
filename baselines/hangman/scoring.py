"""What an experiment measures in Hangman, and against what."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import Any

import numpy as np

from ...envs.arrays import Array, Bools, Ints
from ...envs.hangman.minimax import solve_lengths
from ...envs.hangman.setup import DEFAULT_LIVES
from ...envs.hangman.view import HangmanView
from ..scoring import WIN_RATE, Curve, Figure, Move, Scoring

MINIMAX_VALUE = "minimax value"
_SIX_LIVES = f"{WIN_RATE}_{DEFAULT_LIVES}_lives"


def _wins_with(lives: int) -> Figure:
    return Figure(f"wins, {lives} lives", lambda won, scores: scores < lives)


class HangmanScoring(Scoring):
    bounds = MappingProxyType({MINIMAX_VALUE: "worst-case optimum"})

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        cheats = getattr(engine, "cheat", False)
        self.most = self.setup.lives
        # A cheater's list is the game itself, even where it is a test split.
        self.unseen = self.setup.split == "test" and not cheats
        self._always_cheats = cheats and engine.cheat_threshold is None
        self._lengths = np.unique(self.setup.pool.lengths).tolist()

    def references(self) -> list[str]:
        return self.released_references()

    def released_references(self) -> list[str]:
        if self._always_cheats:
            return [MINIMAX_VALUE]
        return ["bayes", "interpolated"] if self.setup.split == "test" else ["candidates"]

    def bound(self, name: str, cases: list[str]) -> tuple[bool, Bools, Ints]:
        solved = {value.length: value for value in solve_lengths(self.setup.pool)}
        mistakes = np.minimum([solved[len(word)].upper for word in cases], self.setup.lives)
        return all(value.exact for value in solved.values()), mistakes < self.setup.lives, mistakes

    def group(self, case: str) -> int:
        return len(case)

    def alike_cases(self) -> list[range]:
        """A host that always cheats plays the same game whichever word it began with."""
        return list(map(self.setup.pool.rows_of_length, self._lengths * self._always_cheats))

    def figures(self) -> dict[str, Figure]:
        enough = self.setup.lives >= DEFAULT_LIVES
        return super().figures() | ({_SIX_LIVES: _wins_with(DEFAULT_LIVES)} if enough else {})

    def columns(self) -> list[str]:
        # Played out, every word is found in the end.
        played_out = DEFAULT_LIVES < self.setup.lives == self.setup.action_count
        return [self.score, _SIX_LIVES if played_out else WIN_RATE]

    def curves(self) -> Iterator[Curve]:
        mistakes = self.figures()[self.score]
        by_length = {length: mistakes._replace(group=length) for length in self._lengths}
        yield Curve("Mistakes by word length", "letters", mistakes.heading, by_length)
        # Against a cheater one length is one game, which a table tells better than a step does.
        if len(self.alike_cases()) != 1:
            by_lives = {lives: _wins_with(lives) for lives in range(1, self.setup.lives + 1)}
            yield Curve("Wins by lives", "lives", "wins", by_lives)

    def replay(self, ended: Any, steps: list[tuple[int, Array]]) -> tuple[list[Move], str]:
        moves, view = [], ended.view(0)
        for action, after in steps:
            shown, letter = HangmanView.of(after, self.setup).shown, self.setup.alphabet[action]
            moves.append(Move(letter, letter in shown, shown))
        mistakes = f"{view.mistakes} mistake{'s' * (view.mistakes != 1)}"
        return moves, f"{'Found' if view.won else 'Missed'} “{view.faint}” with {mistakes}"
