"""What both players know before a game of Guess Who starts. Agents are built from this alone."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from gymnasium.spaces import MultiBinary

from ..arrays import Array, Bits, Bools, bit_sets, frozen
from ..core.engine import Setup
from ..errors import one_of, switch
from .board import Board
from .board_sources import BoardSource, load_board


@dataclass(frozen=True)
class GuessWhoSetup(Setup):
    """The actions are the questions (traits, then any name questions), then any naming moves."""

    board: Board
    rules: str
    name_questions: bool

    @cached_property
    def official(self) -> bool:
        """Whether a game is won by naming the character."""
        return self.rules == "official"

    @property
    def names(self) -> tuple[str, ...]:
        return self.board.names

    @cached_property
    def alphabetical(self) -> tuple[int, ...]:
        """The characters in name order. Name question k asks "after the kth of these?"."""
        names = self.board.names
        return tuple(sorted(range(len(names)), key=lambda row: (_unaccented(names[row]), row)))

    @cached_property
    def answers(self) -> Bools:
        """`answers[question, character]`."""
        answers = self.board.has.T
        if self.name_questions:
            ranks = np.argsort(self.alphabetical)
            answers = np.vstack([answers, ranks > np.arange(len(ranks) - 1)[:, None]])
        return frozen(np.ascontiguousarray(answers))

    @cached_property
    def answer_bits(self) -> Bits:
        """For each question, the bit set of the characters who answer yes."""
        return frozen(bit_sets(self.answers))

    @cached_property
    def question_count(self) -> int:
        """The questions are the actions below this."""
        return len(self.answers)

    @cached_property
    def action_count(self) -> int:
        """The questions, and under official rules a name a character."""
        return self.question_count + self.official * len(self.board)

    @cached_property
    def turn_limit(self) -> int:
        """Turns a player gets before the game is truncated: every question twice, and a name."""
        return 2 * self.question_count + 1

    @cached_property
    def action_labels(self) -> tuple[str, ...]:
        """Each action, as a person reads it."""
        names = self.board.names
        labels = list(self.board.traits)
        if self.name_questions:
            labels += [f"name after {names[row]}" for row in self.alphabetical[:-1]]
        if self.official:
            labels += [f"it is {name}" for name in names]
        return tuple(labels)

    @property
    def observation_space(self) -> MultiBinary:
        """`standing`, `opponent_standing`, `own_character` and `asked`, in that order."""
        return MultiBinary(3 * len(self.board) + self.question_count)

    def standing(self, observations: Array) -> Array:
        """The flags of the characters that I have standing: a view, as are the next three."""
        return observations[..., : len(self.board)]

    def opponent_standing(self, observations: Array) -> Array:
        """The flags of the characters that my opponent has standing."""
        return observations[..., len(self.board) : 2 * len(self.board)]

    def own_character(self, observations: Array) -> Array:
        """A flag a character, set for my own."""
        return observations[..., 2 * len(self.board) : 3 * len(self.board)]

    def asked(self, observations: Array) -> Array:
        """The flags of the questions that I have asked."""
        return observations[..., 3 * len(self.board) :]

    def allowed(self, observations: Array) -> Bools:
        """The action masks, which follow from the observations."""
        mask = np.ones((*observations.shape[:-1], self.action_count), np.bool_)
        mask[..., : self.question_count] = self.asked(observations) == 0
        return mask

    def __deepcopy__(self, memo: dict[int, Any]) -> "GuessWhoSetup":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_setup, (self.board, self.rules, self.name_questions)


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def guess_who_setup(
    board: BoardSource = "classic", rules: str = "narrow", name_questions: bool = False
) -> GuessWhoSetup:
    """The setup of GuessWho-v0 with these arguments, for agents and solvers."""
    one_of("rules", rules, ("narrow", "official"))
    return _shared_setup(load_board(board), rules, switch("name_questions", name_questions))


@lru_cache(maxsize=32)
def _shared_setup(board: Board, rules: str, name_questions: bool) -> GuessWhoSetup:
    return GuessWhoSetup(board, rules, name_questions)
