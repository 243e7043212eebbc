"""A batch of Hangman games whose host swaps its word while staying consistent."""

from typing import Any

import numpy as np

from ..arrays import Array, Floats, Ints, members_of
from ..errors import GuessGymError, one_of, quoted, switch, whole_number
from . import cheating_rules
from .engine import HangmanEngine
from .observation import FIRST_LETTER, PLACES
from .word_index import word_index

ADVERSARIES = ("largest-family", "dodge", "minimax")

_HONEST = -1
_NO_WORD = -1


class CheatingEngine(HangmanEngine):
    player_argument = "adversary"

    def __init__(
        self,
        count: int,
        *,
        split: str = "all",
        lives: int | None = None,
        adversary: str = "largest-family",
        cheat_threshold: int | None = None,
        cheat: bool = True,
        transparent: bool = False,
        ghost: bool = False,
        **fair_arguments: Any,
    ) -> None:
        super().__init__(count, split=split, lives=lives, **fair_arguments)
        self.adversary = one_of("adversary", adversary, ADVERSARIES)
        if cheat_threshold is not None:
            cheat_threshold = whole_number("cheat_threshold", cheat_threshold, 0)
        self.cheat_threshold = cheat_threshold
        self.cheat = switch("cheat", cheat)
        self.transparent = switch("transparent", transparent)
        self.ghost = switch("ghost", ghost)
        self.fitting_counts = np.zeros(count, np.int64)
        self._fitting = np.zeros((count, word_index(self.setup.pool).blocks.max()), np.uint64)
        self._lengths = np.zeros(count, np.int64)
        self._held = np.zeros(count, np.int64)
        self._given_up = np.full(count, _NO_WORD)
        self._first_cells = np.arange(count) * self.setup.action_count

    def play(self, actions: Ints) -> Floats:
        games = self._with_a_choice(actions)
        answers = np.full(self.count, _HONEST)
        if self.cheat:
            cheating = games
            if self.cheat_threshold is not None:
                cheating = games[self.fitting_counts[games] <= self.cheat_threshold]
            self._choose_answers(cheating, actions, answers)
        return self._answer(games, actions, answers)

    def pass_turn(self) -> Floats:
        self._given_up.fill(_NO_WORD)
        return super().pass_turn()

    def play_answering(self, actions: Ints, answers: Ints) -> Floats:
        """Play with an outside host's answers, each one of that game's `families`."""
        games = self._with_a_choice(actions)
        for game in games:
            if answers[game] not in self.families(game, actions[game]):
                raise GuessGymError(f"no fitting word gives the answer {answers[game]:#b}")
        return self._answer(games, actions, answers)

    def families(self, game: int, letter: int) -> dict[int, int]:
        """How many fitting words give each answer: a bit mask of places, 0 for a miss."""
        holds = self.setup.pool.codes[self._fitting_rows(game)] == FIRST_LETTER + letter
        answers, sizes = np.unique(holds @ (1 << np.arange(PLACES)), return_counts=True)
        return dict(zip(answers.tolist(), sizes.tolist(), strict=True))

    def swapped_from(self, game: int) -> str | None:
        """The word given up at the last guess. It is a secret unless cheating is transparent."""
        row = self._given_up[game]
        return None if row == _NO_WORD else self.setup.pool.words[row]

    def remarks(self) -> dict[str, Array]:
        remarks = {}
        if self.transparent:
            swaps = map(self.swapped_from, range(self.count))
            remarks["swapped_from"] = np.fromiter(swaps, object)
        if self.ghost:
            remarks["ghost"] = np.fromiter((self.setup.pool.words[r] for r in self._held), object)
        return remarks

    def _shows_word(self, game: int) -> bool:
        return self.ghost or super()._shows_word(game)

    def _fitting_rows(self, game: int) -> Ints:
        rows: Ints = self.setup.pool.starts[self._lengths[game]] + members_of(self._fitting[game])
        return rows

    def _with_a_choice(self, letters: Ints) -> Ints:
        """The games where a new letter meets more than one fitting word."""
        fresh = self._masks.take(self._first_cells + letters).view(np.bool_)
        games: Ints = (fresh & (self.fitting_counts > 1) & ~self.terminated).nonzero()[0]
        return games

    def _position(self) -> tuple[Array, Array, Array, Array, Array, Array, Array, Array]:
        pool = self.setup.pool
        return self._lengths, self._fitting, self.fitting_counts, pool.codes, *word_index(pool)

    def _choose_answers(self, games: Ints, letters: Ints, answers: Ints) -> None:
        if self.adversary != "minimax":
            dodge = self.adversary == "dodge"
            cheating_rules.choose_answers(games, letters, dodge, *self._position(), answers)
            return
        from .minimax import worst_answer

        for game in games:
            fitting = self._fitting_rows(game)
            answers[game] = worst_answer(self.setup.pool, fitting, int(letters[game]))

    def _answer(self, games: Ints, letters: Ints, answers: Ints) -> Floats:
        self._given_up.fill(_NO_WORD)
        holding = self._held, self._given_up, self._words
        streams = self.streams.states
        cheating_rules.stand_by(games, letters, answers, streams, *self._position(), *holding)
        return super().play(letters)

    def _deal_rows(self, games: Ints, rows: Ints) -> None:
        super()._deal_rows(games, rows)
        pool = self.setup.pool
        self._held[games] = rows
        self._given_up[games] = _NO_WORD
        self._lengths[games] = pool.lengths[rows]
        cheating_rules.open_all(
            games, self._lengths, pool.starts, self._fitting, self.fitting_counts
        )

    def _deal_words(self, games: Ints, words: list[str]) -> None:
        rows = self.setup.pool.rows
        for word in words:
            if word not in rows:
                raise GuessGymError(
                    f"the cheater only holds words in play, and {quoted(word)} is not"
                )
        self._deal_rows(games, np.array([rows[word] for word in words], np.int64))
