"""A review's card in Guess Who: how each of the two moves splits those who stand."""

from typing import Any

import numpy as np

from ...envs.arrays import Array
from ...envs.core.engine import PASS
from ...envs.guess_who.setup import GuessWhoSetup
from ..cards import UNREADABLE, Card, Choice, Mistake, counted, some_of
from .optimal import Optimal
from .simple import BinarySearch, Greedy

_FORESEEABLE = Greedy, Optimal, BinarySearch
_MOST_NAMES_LISTED = 12
# Two good questions find one among this many.
_ABOUT_TO_FINISH = 4


class Position:
    def __init__(self, setup: GuessWhoSetup, observation: Array, opponent: Any) -> None:
        self._setup, self._observation, self._opponent = setup, observation, opponent
        self._race = opponent is not None
        self._own = int(setup.own_character(observation).argmax())
        self._standing = np.flatnonzero(setup.standing(observation))
        self._theirs = int(setup.opponent_standing(observation).sum())

    def card(self, mistake: Mistake) -> Card:
        played, best = self._choice(mistake.played), self._choice(mistake.best)
        if not self._setup.allowed(self._observation)[mistake.best]:
            best = Choice(f"{best.move} again, to pass", best.effects)
        return Card("", self._facts(), played, best, self._why(mistake.played, mistake.best))

    def _facts(self) -> str:
        mine = f"You have {len(self._standing)} standing"
        if not self._race:
            return f"{mine}."
        return f"{mine}, and the opponent {self._theirs}. You are {self._setup.names[self._own]}."

    def _choice(self, action: int) -> Choice:
        if action == PASS:
            return Choice(UNREADABLE)
        label = self._setup.action_labels[action]
        if self._is_naming(action):
            chance = f"right 1 time in {len(self._standing)}"
            return Choice(label, [chance if self._names_one_standing(action) else "not standing"])
        yes = self._setup.answers[action, self._standing]
        sides = {"yes": self._standing[yes], "no": self._standing[~yes]}
        return Choice(label, [self._side(answer, rows) for answer, rows in sides.items()])

    def _side(self, answer: str, rows: Array) -> str:
        names = some_of([self._setup.names[row] for row in rows], _MOST_NAMES_LISTED)
        return f"{answer} ({len(rows)}): {names or 'nobody'}"

    def _why(self, played: int, best: int) -> str:
        if self._is_naming(played) and not self._names_one_standing(played):
            return "That character was ruled out already, so the name is sure to be wrong."
        if self._is_naming(best):
            return self._why_name()
        if not self._smaller_side(best):
            return (
                "A wait: the opponent chooses its questions by what you have standing, "
                "and as things are they are slower to find your character."
            )
        if self._is_naming(played):
            return f"Too soon to name one of {len(self._standing)}: there is time to ask first."
        if not self._smaller_side(played):
            return "The move that was played rules nobody out, so it wastes a turn."
        return self._why_ask(played, best)

    def _why_name(self) -> str:
        if len(self._standing) == 1:
            return "Only one is left, so naming them wins at once."
        return f"A gamble: {self._pressure()}, so there is no time for another question."

    def _why_ask(self, played: int, best: int) -> str:
        count, side = len(self._standing), self._smaller_side(best)
        splits = f"{self._split(best)}, against {self._split(played)}"
        if side > self._smaller_side(played):
            return f"A more even split: {splits}."
        if side < self._smaller_side(played) and self._race:
            luck = f"With a chance of {side} in {count}, this leaves only {side}"
            return f"A gamble: {self._pressure()}, so a safer split is too slow. {luck}."
        size = "as even" if side == self._smaller_side(played) else "less even"
        return f"The split is {size}, but the other questions finish its two groups sooner."

    def _pressure(self) -> str:
        if type(self._opponent) in _FORESEEABLE and self._theirs > 1:
            questions = counted(self._opponents_questions(), "more question", "more questions")
            return f"the opponent will find you with {questions}"
        if self._theirs <= _ABOUT_TO_FINISH:
            return f"the opponent, with {self._theirs} standing, is about to finish"
        return f"the opponent, with {self._theirs} standing, may well finish first"

    def _opponents_questions(self) -> int:
        """Its questions follow from its own standing characters, so they can be played ahead."""
        setup, seen = self._setup, np.zeros_like(self._observation)
        standing = setup.standing(seen)
        standing[:] = setup.opponent_standing(self._observation)
        setup.opponent_standing(seen)[:] = 1
        opponent, questions = type(self._opponent)(setup), 0
        while standing.sum() > 1:
            answers = setup.answers[opponent.choose(seen[None])[0]]
            standing[answers != answers[self._own]] = 0
            questions += 1
        return questions

    def _is_naming(self, action: int) -> bool:
        return action >= self._setup.question_count

    def _names_one_standing(self, action: int) -> bool:
        return action - self._setup.question_count in self._standing

    def _smaller_side(self, action: int) -> int:
        """Of a question. It is 0 for a move that only passes the turn."""
        if action == PASS:
            return 0
        yes = int(self._setup.answers[action, self._standing].sum())
        return min(yes, len(self._standing) - yes)

    def _split(self, action: int) -> str:
        side = self._smaller_side(action)
        return f"{side} to {len(self._standing) - side}"
