"""Both seats of a batch of Guess Who games. Whose turn it is, is up to the caller."""

import numpy as np

from ..arrays import Bools, Ints, Masks
from ..core.engine import Options, per_game
from ..core.streams import RandomStreams
from ..errors import GuessGymError, one_of, quoted
from . import rules
from .rules import AGENT, OPPONENT, UNDECIDED
from .setup import GuessWhoSetup
from .view import GuessWhoView

SEATS = ("agent", "opponent")


class GuessWhoState:
    def __init__(self, count: int, setup: GuessWhoSetup) -> None:
        self.count = count
        self.setup = setup
        self.characters = np.zeros((2, count), np.int64)
        self.first_movers = np.zeros(count, np.int64)
        self.winners = np.full(count, UNDECIDED)
        self.observations = np.zeros(
            (2, count, 3 * len(setup.board) + setup.question_count), np.int8
        )
        self._masks = np.ones((2, count, setup.action_count), np.int8)

    def deal(self, games: Ints, streams: RandomStreams, options: Options | None = None) -> None:
        """Start these games afresh."""
        options = options or {}
        size = len(self.setup.board)
        # One draw decides both secrets and the first mover.
        mine, theirs, first = np.unravel_index(streams.below(2 * size**2, games), (size, size, 2))
        if options.get("first") is not None:
            movers = per_game("first", options["first"], games, self.count)
            first[:] = [SEATS.index(one_of("first mover", mover, SEATS)) for mover in movers]
        if options.get("secrets") is not None:
            given = per_game("secrets", options["secrets"], games, self.count, depth=1)
            mine, theirs = np.array([self._pair(names) for names in given]).reshape(-1, 2).T
        self.characters[AGENT][games] = mine
        self.characters[OPPONENT][games] = theirs
        self.first_movers[games] = first
        rules.deal(games, size, self.characters, self.observations, self._masks, self.winners)

    def move(self, seat: int, games: Ints, actions: Ints) -> None:
        """Let one seat take checked `actions[i]` in `games[i]`, which must be undecided."""
        answers, official = self.setup.answers, self.setup.official
        state = self.characters, self.observations, self._masks, self.winners
        rules.move(seat, games, actions, answers, official, *state)

    def undecided(self, games: Ints) -> Bools:
        undecided: Bools = self.winners[games] == UNDECIDED
        return undecided

    def masks(self, seat: int) -> Masks:
        return np.array(self._masks[seat])

    def view(self, seat: int, game: int, over: bool, solitaire: bool = False) -> GuessWhoView:
        sought = int(self.characters[1 - seat, game]) if over else None
        winner = self.winners[game]
        won = None if not over or winner == UNDECIDED else bool(winner == seat)
        return GuessWhoView(
            self.setup, self.observations[seat, game].copy(), sought, won, solitaire
        )

    def _pair(self, names: object) -> list[int]:
        if not isinstance(names, list | tuple | np.ndarray) or len(names) != 2:
            raise GuessGymError(f"secrets must be two names, (mine, theirs), not {quoted(names)}")
        known = self.setup.board.names
        return [known.index(one_of("character", name, known)) for name in names]
