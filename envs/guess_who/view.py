"""A Guess Who position as one player sees it."""

import textwrap
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import printable
from .setup import GuessWhoSetup


@dataclass(frozen=True)
class GuessWhoView:
    setup: GuessWhoSetup
    observation: Array
    sought: int | None = None
    """The opponent's character, once the game is over."""
    won: bool | None = None
    solitaire: bool = False

    @property
    def standing(self) -> list[int]:
        return [int(row) for row in np.flatnonzero(self.setup.standing(self.observation))]

    @property
    def opponent_left(self) -> int:
        return int(self.setup.opponent_standing(self.observation).sum())

    @property
    def own_character(self) -> int:
        return int(self.setup.own_character(self.observation).argmax())

    @property
    def answers(self) -> list[tuple[str, bool]]:
        """The questions asked, in action order. Anyone still standing gives the same answers."""
        asked = np.flatnonzero(self.setup.asked(self.observation))
        replies = self.setup.answers[:, self.standing[0]]
        return [(self.setup.action_labels[question], bool(replies[question])) for question in asked]

    @property
    def verdict(self) -> str:
        if self.sought is None:
            return ""
        outcome = {True: "Won", False: "Lost", None: "Out of turns"}[self.won]
        return f"{outcome}: it was {self.setup.board.names[self.sought]}"

    def text(self) -> str:
        names = self.setup.board.names
        standing = [names[row] for row in self.standing]
        said = ", ".join(f"{label}: {'yes' if yes else 'no'}" for label, yes in self.answers)
        lines = [
            f"Standing ({len(standing)} of {len(names)}): {', '.join(standing)}",
            f"Answers: {said or 'none yet'}",
        ]
        if not self.solitaire:
            own = names[self.own_character]
            lines.append(f"You are {own}; your opponent has {self.opponent_left} standing")
        if self.verdict:
            lines.append(self.verdict)
        wrapped = (textwrap.fill(printable(line), 80, subsequent_indent="  ") for line in lines)
        return "\n".join(wrapped)
