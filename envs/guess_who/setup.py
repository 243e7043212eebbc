"""What both players know before a game of Guess Who starts. Agents are built from this alone."""

import math
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, combinations
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import MultiBinary

from ..arrays import Array, Bools, Ints, bit_sets, frozen
from ..core.engine import Setup
from ..errors import GuessGymError, one_of, switch, whole_number
from .board import MOST_TRAITS, Board
from .board_sources import BoardSource, load_board
from .random_boards import numbered_board, numbered_labels

__all__ = ["GuessWhoSetup", "guess_who_setup"]

RULES = ("narrow", "official")
BLOCK = 32
_LATIN_NAME = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?(\w\w?)(?: WITH .*)?")
_OLD_LETTERS = {"ð": "d", "þ": "th"}


def packed(answers: Array) -> Array:
    """`[board, block, question]`: who answers yes, as a bit set for each `BLOCK` characters."""
    blocks = -(-answers.shape[-1] // BLOCK)
    return bit_sets(answers).view(np.uint32)[..., :blocks].swapaxes(1, 2).copy()


class GuessWhoLayout(Setup):
    """The actions and observations, which are the same whether the board is fixed or dealt."""

    rules: str
    character_count: int
    question_count: int
    """The questions are the actions below this."""

    @property
    def name_actions(self) -> tuple[int, int]:
        """Where the questions about a name's place in the alphabet start and stop."""
        return 0, 0

    @cached_property
    def official(self) -> bool:
        """Whether a game is won by naming the character."""
        return self.rules == "official"

    @cached_property
    def action_count(self) -> int:
        """The questions, and under official rules a name a character."""
        return self.question_count + self.official * self.character_count

    @cached_property
    def turn_limit(self) -> int:
        """Turns a player gets before the game is truncated: every question twice, and a name."""
        return 2 * self.question_count + 1

    @cached_property
    def position_size(self) -> int:
        """Of `standing`, `opponent_standing`, `own_character` and `asked`, in that order."""
        return 3 * self.character_count + self.question_count

    @property
    def observation_space(self) -> MultiBinary:
        return MultiBinary(self.position_size)

    def standing(self, observations: Array) -> Array:
        """The flags of the characters that I have standing: a view, as are the next three."""
        return observations[..., : self.character_count]

    def opponent_standing(self, observations: Array) -> Array:
        """The flags of the characters that my opponent has standing."""
        return observations[..., self.character_count : 2 * self.character_count]

    def own_character(self, observations: Array) -> Array:
        """A flag a character, set for my own."""
        return observations[..., 2 * self.character_count : 3 * self.character_count]

    def asked(self, observations: Array) -> Array:
        """The flags of the questions that I have asked."""
        return observations[..., 3 * self.character_count : self.position_size]

    def allowed(self, observations: Array) -> Bools:
        """The action masks, which follow from the observations."""
        mask = np.ones((*observations.shape[:-1], self.action_count), np.bool_)
        mask[..., : self.question_count] = self.asked(observations) == 0
        return mask

    @abstractmethod
    def on_board(self, observation: Array) -> "GuessWhoSetup":
        """The fixed game on this observation's board. A dealt board has numbers for names."""

    @abstractmethod
    def answers_in(self, observations: Array) -> Array:
        """`[..., question, character]`, in a shape that broadcasts against the observations."""

    def answer_sets(self, observations: Array) -> Array:
        """The same for a batch, `packed`."""
        return packed(self.answers_in(observations))


@dataclass(frozen=True)
class GuessWhoSetup(GuessWhoLayout):
    """The actions are the questions, then any naming moves.

    The questions are one a trait, then any name questions, then any compound questions.
    """

    board: Board
    rules: str
    name_questions: bool
    combine: int = 1
    """The most traits that one question may join with "or"."""

    @cached_property
    def character_count(self) -> int:  # type: ignore[override]
        return len(self.board)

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
        joined = [answers[list(traits)].any(axis=0) for traits in self._traits[len(answers) :]]
        return frozen(np.ascontiguousarray(np.vstack([answers, *joined])))

    @cached_property
    def _traits(self) -> tuple[tuple[int, ...], ...]:
        """Those of each question."""
        columns = range(len(self.board.traits))
        names = [()] * (self.simple_question_count - len(columns))
        sizes = range(2, min(self.combine, len(columns)) + 1)
        joined = (traits for size in sizes for traits in combinations(columns, size))
        return (*combinations(columns, 1), *names, *joined)

    def traits_of(self, action: int) -> tuple[int, ...]:
        """The columns of the traits that an action asks about; none if it is about a name."""
        return self._traits[action] if action < self.question_count else ()

    def question_for(self, traits: Iterable[int]) -> int:
        """The action that asks for any of the traits with these column numbers, in any order."""
        last = len(self.board.traits) - 1
        columns = {whole_number("a trait's column", trait, 0, last) for trait in traits}
        if not 1 <= len(columns) <= self.combine:
            most = "one trait" if self.combine == 1 else f"1 to {self.combine} traits"
            raise GuessGymError(
                f"with combine={self.combine} a question has {most}, not {len(columns)}"
            )
        return self._traits.index(tuple(sorted(columns)))

    @cached_property
    def trait_actions(self) -> Ints:
        """The questions about traits, compound or not."""
        return frozen(np.flatnonzero(list(map(len, self._traits))))

    @cached_property
    def trait_board(self) -> Board:
        """The board with a column for each of `trait_actions`, which is all that a solver needs."""
        has = self.answers[self.trait_actions].T
        return Board(self.board.names, map(str, range(has.shape[1])), has)

    @cached_property
    def _answer_sets(self) -> Array:
        return frozen(packed(self.answers[None]))

    @property
    def simple_question_count(self) -> int:
        """The questions from here to `question_count` are compound."""
        return len(self.board.traits) + self.name_questions * (len(self.board) - 1)

    @property
    def name_actions(self) -> tuple[int, int]:
        return len(self.board.traits), self.simple_question_count

    @cached_property
    def question_count(self) -> int:  # type: ignore[override]
        return len(self.answers)

    def on_board(self, observation: Array) -> "GuessWhoSetup":
        return self

    def answers_in(self, observations: Array) -> Array:
        return self.answers

    def answer_sets(self, observations: Array) -> Array:
        return self._answer_sets

    @cached_property
    def action_labels(self) -> tuple[str, ...]:
        """Each action, as a person reads it."""
        names = self.board.names
        labels = list(self.board.traits)
        if self.name_questions:
            labels += [f"name after {names[row]}" for row in self.alphabetical[:-1]]
        for traits in self._traits[len(labels) :]:
            labels.append(" or ".join(labels[trait] for trait in traits))
        if self.official:
            labels += [f"it is {name}" for name in names]
        return tuple(labels)

    def __deepcopy__(self, memo: dict[int, Any]) -> "GuessWhoSetup":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_setup, (self.board, self.rules, self.name_questions, self.combine)


@dataclass(frozen=True)
class BoardsSetup(GuessWhoLayout):
    """Each game has a board of its own, whose traits end the observation."""

    character_count: int
    question_count: int
    rules: str
    name_questions: ClassVar[bool] = False

    @property
    def observation_space(self) -> MultiBinary:
        return MultiBinary(self.position_size + self.question_count * self.character_count)

    def answers_in(self, observations: Array) -> Array:
        shape = *observations.shape[:-1], self.question_count, self.character_count
        return observations[..., self.position_size :].reshape(shape)

    def on_board(self, observation: Array) -> GuessWhoSetup:
        return guess_who_setup(numbered_board(self.answers_in(observation).T), self.rules)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return numbered_labels(self.character_count, self.question_count)[0]

    @cached_property
    def action_labels(self) -> tuple[str, ...]:
        names, traits = numbered_labels(self.character_count, self.question_count)
        return (*traits, *(f"it is {name}" for name in names if self.official))


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(_base_letter(letter) for letter in letters if not unicodedata.combining(letter))


def _base_letter(letter: str) -> str:
    """Unicode does not take ł, ø or æ apart, but their names say what they are made of."""
    latin = _LATIN_NAME.fullmatch(unicodedata.name(letter, ""))
    return latin[1].lower() if latin else _OLD_LETTERS.get(letter, letter)


def guess_who_setup(
    board: BoardSource = "classic",
    rules: str = "narrow",
    name_questions: bool = False,
    combine: int = 1,
) -> GuessWhoSetup:
    """The setup of GuessWho-v0 with these arguments, for agents and solvers."""
    one_of("rules", rules, RULES)
    board, combine = load_board(board), whole_number("combine", combine, 1)
    traits = len(board.traits)
    counts = accumulate(math.comb(traits, size) for size in range(1, min(combine, traits) + 1))
    for fitting, count in enumerate(counts):
        if count > MOST_TRAITS:
            raise GuessGymError(
                f"combine={combine} makes more than the limit of {MOST_TRAITS:,} questions from "
                f"{traits:,} traits; this board takes at most combine={fitting}"
            )
    return _shared_setup(board, rules, switch("name_questions", name_questions), combine)


@lru_cache(maxsize=32)
def _shared_setup(board: Board, *arguments: Any) -> GuessWhoSetup:
    """Pickles name this function, and the older ones give no `combine`."""
    return GuessWhoSetup(board, *arguments)
