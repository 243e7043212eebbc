"""A review's card in Guess Who: how each of the two moves splits those who stand."""

import numpy as np

from ...envs.arrays import Array
from ...envs.core.engine import PASS
from ...envs.guess_who.setup import GuessWhoSetup
from ..cards import UNREADABLE, Card, Choice, Mistake, counted, some_of

_MOST_NAMES_LISTED = 12
# Two good questions find one among this many.
_ABOUT_TO_FINISH = 4


class Position:
    def __init__(self, setup: GuessWhoSetup, observation: Array, race: bool) -> None:
        self._setup, self._observation, self._race = setup, observation, race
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
        own = self._setup.names[self._setup.own_character(self._observation).argmax()]
        return f"{mine}, and the opponent {self._theirs}. You are {own}."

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
            luck = f"This leaves only {side}, {counted(side, 'time', 'times')} in {count}"
            return f"A gamble: {self._pressure()}, so a safer split is too slow. {luck}."
        size = "as even" if side == self._smaller_side(played) else "less even"
        return f"The split is {size}, but the other questions finish its two groups sooner."

    def _pressure(self) -> str:
        if self._theirs <= _ABOUT_TO_FINISH:
            return f"the opponent, with {self._theirs} standing, is about to finish"
        return f"the opponent, with {self._theirs} standing, is on course to finish first"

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
