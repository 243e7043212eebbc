"""The rules of Guess Who, as kernels over a batch.

`observations[seat, game]` is what that player sees, and `characters[seat, game]` its own.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, Masks
from ..compiled import kernel
from ..core.engine import Options, per_game
from ..core.streams import RandomStreams
from ..errors import GuessGymError, one_of, quoted
from .setup import GuessWhoSetup
from .view import GuessWhoView

AGENT, OPPONENT, UNDECIDED = 0, 1, -1
SEATS = ("agent", "opponent")


def numbered_deals(size: int, numbers: range) -> tuple[Ints, Ints, Ints]:
    """My character, theirs and the first mover, in the list of all 2 * size**2 deals."""
    first, mine, theirs = np.unravel_index(np.array(numbers), (2, size, size))
    return mine, theirs, first


@kernel
def _deal(
    games: Ints, size: int, characters: Ints, observations: Masks, masks: Masks, winners: Ints
) -> None:
    for game in games:
        winners[game] = UNDECIDED
        for seat in range(2):
            for column in range(observations.shape[2]):
                observations[seat, game, column] = 0
            for column in range(2 * size):
                observations[seat, game, column] = 1
            observations[seat, game, 2 * size + characters[seat, game]] = 1
            for action in range(masks.shape[2]):
                masks[seat, game, action] = 1


@kernel
def _move(
    seat: int,
    games: Ints,
    actions: Ints,
    answers: Bools,
    official: bool,
    characters: Ints,
    observations: Masks,
    masks: Masks,
    winners: Ints,
) -> None:
    """Let one seat take `actions[i]` in `games[i]`, which are all undecided."""
    questions, size = answers.shape
    other = 1 - seat
    for index, game in enumerate(games):
        action, sought = actions[index], characters[other, game]
        if action >= questions:
            winners[game] = seat if action - questions == sought else other
            continue
        answer = answers[action, sought]
        left = 0
        for character in range(size):
            stands = observations[seat, game, character] & (answers[action, character] == answer)
            observations[seat, game, character] = stands
            observations[other, game, np.uint64(size + character)] = stands
            left += stands
        observations[seat, game, 3 * size + action] = 1
        masks[seat, game, action] = 0
        winners[game] = seat if left == 1 and not official else UNDECIDED


@kernel
def score_turn(
    playing: Bools,
    asking: Bools,
    winners: Ints,
    turn_limit: int,
    solitaire: bool,
    turns: Ints,
    questions: Ints,
    terminated: Bools,
    truncated: Bools,
    won: Bools,
    rewards: Floats,
) -> None:
    """Count the turn that both seats have just had, and pay the agent for it."""
    for game, winner in enumerate(winners):
        live = playing[game] & (not (terminated[game] | truncated[game]))
        turns[game] += live
        questions[game] += asking[game]
        terminated[game] |= live & (winner != UNDECIDED)
        truncated[game] |= (winner == UNDECIDED) & (turns[game] >= turn_limit)
        won[game] |= live & (winner == AGENT)
        wins, loses = int(live & (winner == AGENT)), int(live & (winner == OPPONENT))
        # Alone, a wrong name costs more than any questions could, or naming at once would pay.
        rewards[game] = -int(asking[game]) - turn_limit * loses if solitaire else wins - loses


class GuessWhoState:
    """Both seats of a batch of games. Whose turn it is, is up to the caller."""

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
        self.start(games, mine, theirs, first)

    def start(self, games: Ints, mine: Ints, theirs: Ints, first: Ints | int) -> None:
        """Start these games with the given characters and first movers."""
        self.characters[AGENT][games] = mine
        self.characters[OPPONENT][games] = theirs
        self.first_movers[games] = first
        _deal(
            games,
            len(self.setup.board),
            self.characters,
            self.observations,
            self._masks,
            self.winners,
        )

    def move(self, seat: int, games: Ints, actions: Ints) -> None:
        """Let one seat take checked `actions[i]` in `games[i]`, which must be undecided."""
        answers, official = self.setup.answers, self.setup.official
        state = self.characters, self.observations, self._masks, self.winners
        _move(seat, games, actions, answers, official, *state)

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
