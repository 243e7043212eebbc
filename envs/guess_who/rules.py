"""The rules of Guess Who, as kernels over a batch.

`observations[seat, game]` is what that player sees, and `characters[seat, game]` its own.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Masks
from ..compiled import kernel
from .setup import GuessWhoLayout
from .view import GuessWhoView

AGENT, OPPONENT, UNDECIDED = 0, 1, -1
SEATS = ("agent", "opponent")


def numbered_deals(size: int, numbers: Sequence[int]) -> tuple[Ints, Ints, Ints]:
    """My character, theirs and the first mover, in the list of all 2 * size**2 deals."""
    first, mine, theirs = np.unravel_index(np.array(numbers), (2, size, size))
    return mine, theirs, first


@kernel
def _deal(
    games: Ints,
    size: int,
    questions: int,
    characters: Ints,
    observations: Masks,
    masks: Masks,
    winners: Ints,
) -> None:
    for game in games:
        winners[game] = UNDECIDED
        for seat in range(2):
            for column in range(3 * size + questions):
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
    boards: Array,
    official: bool,
    characters: Ints,
    observations: Masks,
    masks: Masks,
    winners: Ints,
) -> None:
    """Let one seat take `actions[i]` in `games[i]`, which are all undecided.

    `boards[board, question, character]` has the answers of one board, or of one a game.
    """
    _, questions, size = boards.shape
    other = 1 - seat
    for index, game in enumerate(games):
        action, sought = actions[index], characters[other, game]
        if action >= questions:
            winners[game] = seat if action - questions == sought else other
            continue
        answers = boards[game if len(boards) > 1 else 0, action]
        answer, left = answers[sought], 0
        for character in range(size):
            stands = observations[seat, game, character] & (answers[character] == answer)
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

    def __init__(self, count: int, setup: GuessWhoLayout) -> None:
        self.count = count
        self.setup = setup
        self.characters = np.zeros((2, count), np.int64)
        self.first_movers = np.zeros(count, np.int64)
        self.winners = np.full(count, UNDECIDED)
        self.observations = np.zeros((2, count, *setup.observation_space.shape), np.int8)
        self._masks = np.ones((2, count, setup.action_count), np.int8)

    def start(self, games: Ints, mine: Ints, theirs: Ints, first: Ints | int) -> None:
        """Start these games with the given characters and first movers."""
        self.characters[AGENT][games] = mine
        self.characters[OPPONENT][games] = theirs
        self.first_movers[games] = first
        sizes = self.setup.character_count, self.setup.question_count
        _deal(games, *sizes, self.characters, self.observations, self._masks, self.winners)

    def move(self, seat: int, games: Ints, actions: Ints) -> None:
        """Let one seat take checked `actions[i]` in `games[i]`, which must be undecided."""
        answers = self.setup.answers_in(self.observations[seat])
        boards = answers if answers.ndim == 3 else answers[None]
        state = self.characters, self.observations, self._masks, self.winners
        _move(seat, games, actions, boards, self.setup.official, *state)

    def undecided(self, games: Ints) -> Bools:
        undecided: Bools = self.winners[games] == UNDECIDED
        return undecided

    def masks(self, seat: int) -> Masks:
        return np.array(self._masks[seat])

    def view(self, seat: int, game: int, over: bool) -> GuessWhoView:
        return GuessWhoView(self.setup, self.observations[seat, game].copy())  # type: ignore[arg-type]
