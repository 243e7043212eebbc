"""The Gymnasium environments of Guess Who."""

from typing import Any

from ..core.env import GameEnv
from ..core.players import Player
from ..core.vector import GameVectorEnv
from .board import Board
from .boards_engine import BoardsEngine
from .engine import GuessWhoEngine


class _Facts:
    engine: Any

    @property
    def action_labels(self) -> tuple[str, ...]:
        """Each action, as a person reads it."""
        return tuple(self.engine.setup.action_labels)

    @property
    def opponent(self) -> Player | None:
        """None in solitaire. It may be replaced between games, as in self-play."""
        player: Player | None = self.engine.opponent
        return player

    @opponent.setter
    def opponent(self, player: Player | None) -> None:
        self.engine.opponent = player


class _OneBoard(_Facts):
    @property
    def board(self) -> Board:
        """The characters' `names`, the `traits`, and who `has` which."""
        board: Board = self.engine.setup_of(0).board
        return board


class GuessWhoEnv(GameEnv[GuessWhoEngine], _OneBoard):
    """Guess Who: two players take turns to ask yes/no questions about each other's character.

    Arguments:
        board: "classic" (default), a path, "random:characters=N,traits=N,seed=N" or a Board.
        opponent: an agent's name ("greedy" by default), a saved policy, an object with
            `predict`, or None for solitaire.
        rules: "narrow" (default), won on narrowing down to one; or "official", won by naming.
        name_questions: also allow "does the name come after X?".
        combine: also allow "A or B or ...?" of up to this many traits; 1 by default.
        encoding: how a board's file was saved, as in "cp1250"; UTF-8 by default.

    Actions: a question a trait, then any name questions, then any compound questions, then under
    official rules a name a character. `action_labels` spells them out, and `setup.question_for`
    finds a compound question. Questions already asked are masked.

    Observation: flags for the characters that I have standing, those that my opponent has
    standing, my own character, and the questions that I have asked.

    Rewards: +1 or -1 at the end; in solitaire, -1 a question.

    Reset options: `secrets` as (mine, theirs), and `first`, "agent" or "opponent"; or `position`,
    an observation to start at.
    """

    game_name = "guess-who"


class GuessWhoVectorEnv(GameVectorEnv[GuessWhoEngine], _OneBoard):
    __doc__, game_name = GuessWhoEnv.__doc__, GuessWhoEnv.game_name


class GuessWhoBoardsEnv(GameEnv[BoardsEngine], _OneBoard):
    """Guess Who, with a board dealt for each game.

    Arguments:
        boards: None (default) for unlimited generated boards, a number of them, or a list of your
            own that all have one size.
        split: "train" (default), "validation" or "test". No generated board is in two splits.
        family: "lifelike" (default), with rare, correlated and mutually exclusive traits; or
            "random", whose traits are independent.
        characters, traits: the size of generated boards; 24 and 21 by default.
        opponent, rules, encoding: as in GuessWhoEnv.

    Actions: a question a trait, then under official rules a name a character.

    Observation: that of GuessWhoEnv, and then for each trait a flag a character.

    Rewards: +1 or -1 at the end; in solitaire, -1 a question.

    Reset options: those of GuessWhoEnv, and `board`, a board's number counted from 0.
    """

    game_name = "guess-who-boards"


class GuessWhoBoardsVectorEnv(GameVectorEnv[BoardsEngine], _Facts):
    __doc__, game_name = GuessWhoBoardsEnv.__doc__, GuessWhoBoardsEnv.game_name
