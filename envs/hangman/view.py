"""A Hangman position as a person sees it."""

from dataclasses import dataclass

from ..arrays import Array
from . import observation
from .setup import HangmanSetup
from .words import decode

BODY_PARTS = 6


@dataclass(frozen=True)
class HangmanView:
    shown: str
    """The word with an underscore for each blank."""
    misses: str
    lives_left: int
    lives: int
    faint: str | None
    """The whole word, where it may be seen: after the end, or in ghost mode."""

    @classmethod
    def of(cls, seen: Array, setup: HangmanSetup, faint: str | None = None) -> "HangmanView":
        shown = decode(observation.places(seen), setup.alphabet)
        flags = zip(setup.alphabet, observation.guessed(seen), strict=True)
        misses = "".join(letter for letter, guessed in flags if guessed and letter not in shown)
        return cls(shown, misses, int(observation.lives_left(seen)), setup.lives, faint)

    @property
    def mistakes(self) -> int:
        return self.lives - self.lives_left

    @property
    def won(self) -> bool:
        return "_" not in self.shown

    @property
    def lost(self) -> bool:
        return self.lives_left == 0

    @property
    def body_parts(self) -> int:
        """How much of the figure hangs: a part at the first mistake, and all only at the last."""
        if self.lost:
            return BODY_PARTS
        return min(-(-self.mistakes * BODY_PARTS // self.lives), BODY_PARTS - 1)

    def text(self) -> str:
        drawn = "O|/\\/\\"[: self.body_parts].ljust(BODY_PARTS)
        head, body, left_arm, right_arm, left_leg, right_leg = list(drawn)
        revealed = f"word: {self.faint}" if self.faint and not self.won else ""
        lines = [
            " +---+",
            f" |   {head}     {' '.join(self.shown)}",
            f" |  {left_arm}{body}{right_arm}    misses: {' '.join(self.misses) or 'none'}",
            f" |  {left_leg} {right_leg}    lives: {self.lives_left} of {self.lives}",
            f"=+=====    {revealed}",
        ]
        return "\n".join(line.rstrip() for line in lines)
