"""A batch of Guess Who games against an opponent, or alone."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..core.engine import PASS, WAIT, Engine, FileArgument, Move, Options, per_game
from ..core.players import Actor, Player
from ..core.positions import Positions
from ..core.spec import GameSpec, find_game
from ..errors import GuessGymError, one_of, quoted
from .board_sources import BUNDLED, BoardSource, is_name, load_board
from .positions import check_positions, draw_standing, retrace
from .rules import AGENT, OPPONENT, SEATS, UNDECIDED, GuessWhoState, numbered_deals, score_turn
from .setup import GuessWhoLayout, GuessWhoSetup, guess_who_setup
from .view import GuessWhoView

if TYPE_CHECKING:
    from PIL.Image import Image

AnyLayout = TypeVar("AnyLayout", bound=GuessWhoLayout)
Opponent = Player | str | os.PathLike[str] | None


class QuickOpponent(ABC):
    """A player so quick that making its observations would cost more than its choice.

    It holds only for a class that names it as a base, since a subclass of that may play otherwise.
    """

    @abstractmethod
    def choose_by_sets(self, games: Ints, positions: Array, answers: Array) -> Ints:
        """For undecided games, straight from a seat's `rows` and the `answers` of a state."""


class AnyGuessWhoEngine(Engine[AnyLayout]):
    """The game, wherever its boards come from."""

    player_argument = "opponent"
    watched = AGENT
    """The seat whose board is rendered."""
    board_count = 1
    """Of those in the list of cases."""
    size_arguments = "board or combine"

    def __init__(self, count: int, game: GameSpec, setup: AnyLayout, opponent: Opponent) -> None:
        super().__init__(count, setup)
        self.game = game
        self.state = GuessWhoState(count, setup)
        if isinstance(opponent, str | os.PathLike):
            opponent = game.opponent(opponent, setup)
        self.opponent = opponent
        self.board_numbers = np.zeros(count, np.int64)
        self._all = np.ones(count, np.bool_)
        self._turns = np.zeros(count, np.int64)
        self._questions = np.zeros(count, np.int64)

    def setup_of(self, game: int) -> GuessWhoSetup:
        """With the board that this game is played on."""
        return self.setup.on_board(self.seen_by(AGENT, np.full(1, game))[0])

    def first_boards(self, count: int) -> list[GuessWhoSetup]:
        """The fixed games on the first boards, as the observations show them."""
        return [self.setup_of(0)]

    @property
    def opponent(self) -> Player | None:
        return None if self._actor is None else self._actor.player

    @opponent.setter
    def opponent(self, player: Player | None) -> None:
        self._actor = None if player is None else Actor(player, self.setup, "opponent")
        agent = self._actor and self._actor.agent
        quick = QuickOpponent in type(agent).__bases__
        self._quick = cast(QuickOpponent, agent) if quick else None

    def deal(self, games: Ints, options: Options | None = None) -> None:
        options, size = options or {}, self.setup.character_count
        # One draw decides both secrets and the first mover.
        drawn = self.streams.below(2 * size**2, games)
        mine, theirs, first = np.unravel_index(drawn, (size, size, 2))
        if options.get("first") is not None:
            movers = per_game("first", options["first"], games, self.count)
            first[:] = [SEATS.index(one_of("first mover", mover, SEATS)) for mover in movers]
        if options.get("secrets") is not None:
            given = per_game("secrets", options["secrets"], games, self.count, depth=1)
            pairs = list(map(_characters, given, map(self._names_on, self.board_numbers[games])))
            mine, theirs = np.array(pairs).reshape(-1, 2).T
        self.state.start(games, mine, theirs, first)
        self._begin(games, 0)
        # A reset cannot end a game. If this move decides it, the next step says so.
        self._let_opponent_move(games.compress(first == OPPONENT))

    def deal_positions(self, games: Ints, positions: Array) -> None:
        checked = Positions(games, positions)
        check_positions(self.setup, checked, solitaire=self._actor is None)
        self._deal_boards_of(games, checked)
        theirs = draw_standing(self.setup, checked, self.streams.uniform(games))
        self.state.place(games, positions, theirs)
        self.state.first_movers[games] = first = self.streams.below(len(SEATS), games)
        self._begin(games, self.setup.asked(checked.distinct).sum(axis=1)[checked.which])
        if self._actor is not None:
            retrace(self.state, games, first == OPPONENT, self._opponent_choices)

    def play(self, actions: Ints) -> Floats:
        moving = self._to_move()
        games = moving.nonzero()[0]
        self.state.move(AGENT, games, actions[games])
        return self._end_turn(moving, moving & (actions < self.setup.question_count), self._all)

    def play_moves(self, moves: Sequence[Move]) -> Floats:
        actions = np.array(moves, np.int64)
        playing = actions != WAIT
        moving = self._to_move() & playing
        games = (moving & (actions != PASS)).nonzero()[0]
        self.state.move(AGENT, games, actions[games])
        asking = moving & (actions < self.setup.question_count)
        return self._end_turn(moving, asking, playing)

    def play_seat(self, seat: int, actions: Ints) -> Floats:
        """Where the caller plays both seats of undecided games; gives the agent's rewards."""
        self.state.move(seat, np.arange(self.count), actions)
        turn_ends = (self.state.first_movers != seat) | (self.state.winners != UNDECIDED)
        asking = (actions < self.setup.question_count) & (seat == AGENT)
        return self._score(asking, turn_ends, solitaire=False)

    def observations(self) -> Array:
        return np.array(self.state.observations[AGENT])

    def seen_by(self, seat: int, games: Ints) -> Array:
        seen: Array = self.state.observations[seat].take(games, axis=0)
        return seen

    def masks(self) -> Masks:
        return self.state.masks(AGENT)

    def scores(self) -> Ints:
        return self._questions.copy()

    def case_count(self) -> int:
        return self.board_count * self._deal_count()

    def case_options(self, cases: range) -> Options:
        boards, deals = np.divmod(cases, self._deal_count())
        mine, theirs, first = numbered_deals(self.setup.character_count, deals)
        names = map(self._names_on, boards.tolist())
        secrets = [(on[one], on[other]) for on, one, other in zip(names, mine, theirs, strict=True)]
        return {"secrets": secrets, "first": [SEATS[seat] for seat in first]}

    def case_names(self) -> list[str]:
        names = map(self._names_on, self.board_numbers.tolist())
        dealt = zip(names, *self.state.characters, self.state.first_movers, strict=True)
        return [f"{on[mine]} / {on[theirs]} / {SEATS[first]}" for on, mine, theirs, first in dealt]

    def other_side(self) -> dict[str, Any]:
        return {"opponent": self.opponent}

    def secrets(self, game: int) -> dict[str, Any]:
        names = self._names_on(self.board_numbers[game])
        return {"character": names[self.state.characters[OPPONENT, game]]}

    def view(self, game: int) -> GuessWhoView:
        state, seat, over = self.state, self.watched, self.over[game]
        return GuessWhoView(
            self.setup_of(game),
            state.observations[seat, game].copy(),
            sought=int(state.characters[1 - seat, game]) if over else None,
            won=bool(state.winners[game] == seat) if self.terminated[game] else None,
            solitaire=self._actor is None,
        )

    def text(self, game: int) -> str:
        return self.view(game).text()

    def picture(self, game: int) -> "Image":
        from .picture import draw_board

        return draw_board(self.view(game))

    def _deal_boards_of(self, games: Ints, positions: Positions) -> None:
        """Where each game has a board of its own, give it the one that its position shows."""

    def _begin(self, games: Ints, questions: Ints | int) -> None:
        self._turns[games] = self._questions[games] = questions
        self.terminated[games] = self.truncated[games] = self.won[games] = False
        if self._actor is not None:
            self._actor.forget(games)

    def _to_move(self) -> Bools:
        return np.asarray((self.state.winners == UNDECIDED) & ~self.truncated)

    def _end_turn(self, moved: Bools, asking: Bools, playing: Bools) -> Floats:
        """Let the opponent reply in the games where the agent moved, and score those playing."""
        self._let_opponent_move((moved & (self.state.winners == UNDECIDED)).nonzero()[0])
        return self._score(asking, playing, solitaire=self._actor is None)

    def _score(self, asking: Bools, playing: Bools, solitaire: bool) -> Floats:
        rewards, limit = np.empty(self.count), self.setup.turn_limit
        progress = self._turns, self._questions, self.terminated, self.truncated, self.won
        score_turn(playing, asking, self.state.winners, limit, solitaire, *progress, rewards)
        return rewards

    def _let_opponent_move(self, games: Ints) -> None:
        if self._actor is not None and len(games):
            self.state.move(OPPONENT, games, self._opponent_choices(games))

    def _opponent_choices(self, games: Ints) -> Ints:
        if self._quick is not None:
            return self._quick.choose_by_sets(games, self.state.rows[OPPONENT], self.state.answers)
        seen = self.seen_by(OPPONENT, games)
        return cast(Actor, self._actor).act(seen, lambda: self.streams.uniform(games), games)

    def _deal_count(self) -> int:
        """Of one board."""
        size = self.setup.character_count
        return size if self._actor is None else 2 * size * size

    def _names_on(self, board: int) -> Sequence[str]:
        return self.setup.names


def _characters(names: object, known: Sequence[str]) -> list[int]:
    if not isinstance(names, list | tuple | np.ndarray) or len(names) != 2:
        raise GuessGymError(f"secrets must be two names, (mine, theirs), not {quoted(names)}")
    return [known.index(one_of("character", name, known)) for name in names]


class GuessWhoEngine(AnyGuessWhoEngine[GuessWhoSetup]):
    reset_options = ("secrets", "first")
    files = MappingProxyType(
        {
            "board": FileArgument(
                is_name, lambda source, given: load_board(source, given.get("encoding")), BUNDLED
            )
        }
    )

    def __init__(
        self,
        count: int,
        *,
        board: BoardSource = "classic",
        opponent: Opponent = "greedy",
        rules: str = "narrow",
        name_questions: bool = False,
        combine: int = 1,
        encoding: str | None = None,
    ) -> None:
        game = find_game("guess-who")
        name_questions = game.needs_of(opponent).get("name_questions", name_questions)
        setup = guess_who_setup(load_board(board, encoding), rules, name_questions, combine)
        super().__init__(count, game, setup, opponent)

    def deal(self, games: Ints, options: Options | None = None) -> None:
        if options and options.get("board") is not None:
            raise GuessGymError(
                "a reset cannot change this game's board; set board= when you make it, or play "
                "guessgym/GuessWhoBoards-v0 with boards=[...] for a board a game"
            )
        super().deal(games, options)

    def loaded_arguments(self) -> dict[str, Any]:
        setup = self.setup
        return {"board": setup.board, "name_questions": setup.name_questions, **self.other_side()}
