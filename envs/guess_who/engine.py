"""A batch of Guess Who games against an opponent, or alone."""

import os
from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..core.engine import PASS, WAIT, Engine, FileArgument, Move, Options
from ..core.players import Actor, Player
from ..core.spec import find_game
from .board_sources import BUNDLED, BoardSource, is_name, load_board
from .rules import AGENT, OPPONENT, SEATS, UNDECIDED, GuessWhoState, numbered_deals, score_turn
from .setup import GuessWhoSetup, guess_who_setup
from .view import GuessWhoView

if TYPE_CHECKING:
    from PIL.Image import Image


class GuessWhoEngine(Engine[GuessWhoSetup]):
    files = MappingProxyType({"board": FileArgument(is_name, load_board, BUNDLED)})
    player_argument = "opponent"
    reset_options = ("secrets", "first")
    watched = AGENT
    """The seat whose board is rendered."""

    def __init__(
        self,
        count: int,
        *,
        board: BoardSource = "classic",
        opponent: Player | str | os.PathLike[str] | None = "greedy",
        rules: str = "narrow",
        name_questions: bool = False,
        combine: int = 1,
    ) -> None:
        self.game = find_game("guess-who")
        needs = self.game.needs_of(opponent)
        setup = guess_who_setup(board, rules, needs.get("name_questions", name_questions), combine)
        super().__init__(count, setup)
        self.state = GuessWhoState(count, setup)
        if isinstance(opponent, str | os.PathLike):
            opponent = self.game.opponent(opponent, setup)
        self.opponent = opponent
        self._all = np.ones(count, np.bool_)
        self._turns = np.zeros(count, np.int64)
        self._questions = np.zeros(count, np.int64)

    @property
    def opponent(self) -> Player | None:
        return None if self._actor is None else self._actor.player

    @opponent.setter
    def opponent(self, player: Player | None) -> None:
        self._actor = None if player is None else Actor(player, self.setup, "opponent")

    def deal(self, games: Ints, options: Options | None = None) -> None:
        self.state.deal(games, self.streams, options)
        self._turns[games] = self._questions[games] = 0
        self.terminated[games] = self.truncated[games] = self.won[games] = False
        if self._actor is not None:
            self._actor.forget(games)
        # A reset cannot end a game. If this move decides it, the next step says so.
        self._let_opponent_move(games[self.state.first_movers[games] == OPPONENT])

    def play(self, actions: Ints) -> Floats:
        moving = self._to_move()
        games = moving.nonzero()[0]
        self.state.move(AGENT, games, actions[games])
        return self._end_turn(games, moving & (actions < self.setup.question_count), self._all)

    def play_moves(self, moves: Sequence[Move]) -> Floats:
        actions = np.array(moves, np.int64)
        playing = actions != WAIT
        moving = self._to_move() & playing
        games = (moving & (actions != PASS)).nonzero()[0]
        self.state.move(AGENT, games, actions[games])
        asking = moving & (actions < self.setup.question_count)
        return self._end_turn(moving.nonzero()[0], asking, playing)

    def observations(self) -> Array:
        return np.array(self.state.observations[AGENT])

    def masks(self) -> Masks:
        return self.state.masks(AGENT)

    def scores(self) -> Ints:
        return self._questions.copy()

    def case_count(self) -> int:
        size = len(self.setup.board)
        return size if self._actor is None else 2 * size * size

    def case_options(self, cases: range) -> Options:
        names = self.setup.board.names
        mine, theirs, first = numbered_deals(len(names), cases)
        secrets = [(names[one], names[other]) for one, other in zip(mine, theirs, strict=True)]
        return {"secrets": secrets, "first": [SEATS[seat] for seat in first]}

    def case_names(self) -> list[str]:
        names = self.setup.board.names
        dealt = zip(*self.state.characters, self.state.first_movers, strict=True)
        return [
            f"{names[mine]} / {names[theirs]} / {SEATS[first]}" for mine, theirs, first in dealt
        ]

    def other_side(self) -> dict[str, Any]:
        return {"opponent": self.opponent}

    def loaded_arguments(self) -> dict[str, Any]:
        setup = self.setup
        return {"board": setup.board, "name_questions": setup.name_questions, **self.other_side()}

    def secrets(self, game: int) -> dict[str, Any]:
        return {"character": self.setup.board.names[self.state.characters[OPPONENT, game]]}

    def view(self, game: int) -> GuessWhoView:
        return self.state.view(
            self.watched, game, bool(self.over[game]), solitaire=self._actor is None
        )

    def text(self, game: int) -> str:
        return self.view(game).text()

    def picture(self, game: int) -> "Image":
        from .picture import draw_board

        return draw_board(self.view(game))

    def _to_move(self) -> Bools:
        return np.asarray((self.state.winners == UNDECIDED) & ~self.truncated)

    def _end_turn(self, moved: Ints, asking: Bools, playing: Bools) -> Floats:
        """Let the opponent reply in the games where the agent moved, and score those playing."""
        self._let_opponent_move(moved[self.state.undecided(moved)])
        rewards = np.empty(self.count)
        winners, limit, solitaire = self.state.winners, self.setup.turn_limit, self._actor is None
        progress = self._turns, self._questions, self.terminated, self.truncated, self.won
        score_turn(playing, asking, winners, limit, solitaire, *progress, rewards)
        return rewards

    def _let_opponent_move(self, games: Ints) -> None:
        if self._actor is not None and len(games):
            seen = self.state.observations[OPPONENT].take(games, axis=0)
            actions = self._actor.act(seen, lambda: self.streams.uniform(games), games)
            self.state.move(OPPONENT, games, actions)
